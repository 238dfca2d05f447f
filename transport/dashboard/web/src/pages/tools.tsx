import { useState } from "preact/hooks";
import { setSetting } from "../api/client";
import { useResource } from "../api/resources";
import { RiskBadge, StatusBadge } from "../components/badge";
import { Search, Segments } from "../components/controls";
import { Card, Empty, List, Page, Row } from "../components/layout";
import { Loaded } from "../components/loaded";
import { ErrorNotice } from "../components/notice";
import { humanize, matches, visible, visibleLine } from "../lib/text";
import { useAction } from "../lib/use-action";
import type { Tool } from "../model";
import { SettingList } from "./settings/setting";

const SWITCHES = { undefined: "By profile", true: "On", false: "Off" };

function Family({ family, tools }: { family: string; tools: Tool[] }) {
  const features = useResource("config.show", {}).data?.tools.features;
  const saving = useAction();

  function save(choice: string) {
    return choice === "undefined"
      ? setSetting("tools.features", { ...features, [family]: undefined })
      : setSetting(`tools.features.${family}`, choice === "true");
  }

  return (
    <Card
      title={humanize(family)}
      actions={
        features && (
          <Segments
            label={`Tools of ${family}`}
            value={String(features[family])}
            choices={SWITCHES}
            onChange={(choice) => saving.run(() => save(choice))}
          />
        )
      }
    >
      <ErrorNotice error={saving.error} />
      <List label={`Tools of ${family}`} items={tools} keyOf={({ name }) => name}>
        {(tool) => (
          <Row>
            <div class="grow lead">
              <strong class="mono">{visibleLine(tool.name)}</strong>
              <p class="muted">{visible(tool.description)}</p>
            </div>
            <div class="cluster">
              <RiskBadge risk={tool.risk} />
              <span class="tool-state">
                <StatusBadge status={tool.enabled ? "on" : "off"} detail={tool.profile} />
              </span>
            </div>
          </Row>
        )}
      </List>
    </Card>
  );
}

function Families({ tools }: { tools: Tool[] }) {
  if (tools.length === 0) {
    return (
      <Empty icon="tools" title="No tool matches">
        The search looks at names, families and descriptions.
      </Empty>
    );
  }
  return (
    <>
      {[...new Set(tools.map(({ family }) => family))].map((family) => (
        <Family key={family} family={family} tools={tools.filter((it) => it.family === family)} />
      ))}
    </>
  );
}

export function ToolsPage() {
  const [search, setSearch] = useState("");
  const isFound = (tool: Tool) => matches(search, tool.name, tool.family, tool.description);
  return (
    <Page
      title="Tools"
      hint="What callers can use. Each tool names the smallest profile that has it."
      actions={<Search label="Search tools" value={search} onChange={setSearch} />}
    >
      <div class="card">
        <SettingList label="Profile" keys={["tools.profile"]} />
      </div>
      <Loaded from={useResource("tools.catalog", {})}>
        {({ tools }) => <Families tools={tools.filter(isFound)} />}
      </Loaded>
    </Page>
  );
}
