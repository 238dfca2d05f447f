import { useState } from "preact/hooks";
import { useResource } from "../../api/resources";
import { Search, Segments } from "../../components/controls";
import { Card, Empty, Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { humanize, matches } from "../../lib/text";
import type { Schema } from "../../model";
import { Access } from "./access";
import { RawEditor } from "./raw-editor";
import { settingsIn } from "./schema";
import { SettingList } from "./setting";

/** Set on the Security page, behind its confirmation. */
const DESKTOP_END = "computer.untilMs";

function sectionOf(key: string): string {
  return key.includes(".") ? humanize(key.slice(0, key.indexOf("."))) : "Programs and projects";
}

function Sections({ schema, search }: { schema: Schema; search: string }) {
  const keys = settingsIn(schema)
    .filter(
      ([key, { description = "" }]) => key !== DESKTOP_END && matches(search, key, description),
    )
    .map(([key]) => key);
  if (keys.length === 0) {
    return (
      <Empty icon="settings" title="No setting matches">
        The search looks at keys and descriptions.
      </Empty>
    );
  }
  return (
    <>
      {[...new Set(keys.map(sectionOf))].map((section) => (
        <Card key={section} title={section}>
          <SettingList label={section} keys={keys.filter((key) => sectionOf(key) === section)} />
        </Card>
      ))}
    </>
  );
}

function FormView({ search }: { search: string }) {
  return (
    <>
      {!search && <Access />}
      <Loaded from={useResource("config.schema", {})}>
        {(schema) => <Sections schema={schema} search={search} />}
      </Loaded>
    </>
  );
}

function JsonView() {
  return (
    <Loaded from={useResource("config.read", {})}>{(file) => <RawEditor onDisk={file} />}</Loaded>
  );
}

export function SettingsPage() {
  const [view, setView] = useState("form");
  const [search, setSearch] = useState("");
  return (
    <Page
      title="Settings"
      hint="A change applies to the next call, unless it says otherwise."
      actions={
        <>
          {view === "form" && (
            <Search label="Search settings" value={search} onChange={setSearch} />
          )}
          <Segments
            label="View"
            value={view}
            choices={{ form: "Form", json: "JSON" }}
            onChange={setView}
          />
        </>
      }
    >
      {view === "form" ? <FormView search={search} /> : <JsonView />}
    </Page>
  );
}
