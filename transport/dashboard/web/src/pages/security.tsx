import { useState } from "preact/hooks";
import { useResource } from "../api/resources";
import { Badge, type Tone } from "../components/badge";
import { Search } from "../components/controls";
import { Icon } from "../components/icon";
import { Card, List, Page, Row } from "../components/layout";
import { Loaded } from "../components/loaded";
import { matches, visibleLine } from "../lib/text";
import type { PathRule } from "../model";
import { DesktopControl } from "./desktop";
import { SettingList } from "./settings/setting";

const ACCESS: Record<PathRule["access"], [string, Tone]> = {
  hidden: ["Hidden", "bad"],
  system: ["System", "neutral"],
  readOnly: ["Read-only", "warning"],
  writable: ["Writable", "good"],
};

const inSecurity = (...names: string[]) => names.map((name) => `security.${name}`);
const MODE = inSecurity("mode", "sandbox", "approveRisk1");
const OWN_RULES = inSecurity(
  "hiddenPaths",
  "readOnlyPaths",
  "blockedCommandTokens",
  "allowedDirectories",
  "allowedCommands",
  "allowedHosts",
);

function PathRules({ paths }: { paths: PathRule[] }) {
  const [search, setSearch] = useState("");
  return (
    <Card
      title="Paths"
      hint="The rules in force. No grant lifts a locked one."
      actions={<Search label="Search paths" value={search} onChange={setSearch} />}
    >
      <List
        label="Path rules"
        items={paths.filter(({ path, why, access }) =>
          matches(search, path, why, ACCESS[access][0]),
        )}
        empty={<p class="body muted">No rule matches.</p>}
      >
        {({ path, access, why, core }) => (
          <Row>
            <span class="grow lead mono">{visibleLine(path)}</span>
            <span class="muted small">{why}</span>
            {core && (
              <Badge>
                <Icon name="lock" /> Locked
              </Badge>
            )}
            <Badge tone={ACCESS[access][1]}>{ACCESS[access][0]}</Badge>
          </Row>
        )}
      </List>
    </Card>
  );
}

export function SecurityPage() {
  return (
    <Page title="Security" hint="The rules that every call passes. A change applies to the next.">
      <Card title="Mode and sandbox">
        <SettingList label="Mode and sandbox" keys={MODE} />
      </Card>
      <DesktopControl />
      <Card title="Your rules">
        <SettingList label="Your rules" keys={OWN_RULES} />
      </Card>
      <Loaded from={useResource("security.rules", {})}>
        {({ paths, coreCommands }) => (
          <>
            <Card title="Locked commands" hint="Refused in every mode, whatever the settings say.">
              <div class="body cluster">
                {coreCommands.map((command) => (
                  <Badge key={command}>
                    <Icon name="lock" /> <code>{command}</code>
                  </Badge>
                ))}
              </div>
            </Card>
            <PathRules paths={paths} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
