import { useState } from "preact/hooks";
import { setSetting } from "../api/client";
import { endDesktopControl, useDesktopEnd } from "../api/desktop";
import { useResource } from "../api/resources";
import { RiskBadge, StatusBadge } from "../components/badge";
import { Search, Segments } from "../components/controls";
import { Card, Empty, List, Page, Row } from "../components/layout";
import { Loaded } from "../components/loaded";
import { ErrorNotice } from "../components/notice";
import { humanize, matches, visible, visibleLine } from "../lib/text";
import { useAction } from "../lib/use-action";
import type { Tool } from "../model";
import { AllowDesktop } from "./desktop";
import { SettingList } from "./settings/setting";

const ON_OR_OFF = { true: "On", false: "Off" };
const SWITCHES = { undefined: "By profile", ...ON_OR_OFF };

/** The families that no profile holds. */
const OPT_IN: Record<string, string> = {
  computer: "In no profile. Desktop control is on only for a time that you choose.",
  assetBridge: "In no profile.",
  videoStudio: "In no profile.",
};

function Family({ family, tools }: { family: string; tools: Tool[] }) {
  const features = useResource("config.show", {}).data?.tools.features;
  const saving = useAction();
  const [isAsking, setAsking] = useState(false);
  const isOptIn = family in OPT_IN;
  const isDesktop = family === "computer";
  // Its switch stays set after its time has run out.
  const hasEnded = useDesktopEnd() === 0 && isDesktop;

  function save(choice: string) {
    if (isDesktop) return endDesktopControl();
    return choice === "undefined"
      ? setSetting("tools.features", { ...features, [family]: undefined })
      : setSetting(`tools.features.${family}`, choice === "true");
  }

  function choose(choice: string) {
    if (isDesktop && choice === "true") setAsking(true);
    else saving.run(() => save(choice));
  }

  return (
    <Card
      title={humanize(family)}
      hint={OPT_IN[family]}
      actions={
        features && (
          <Segments
            label={`Tools of ${family}`}
            value={String(isOptIn ? features[family] === true && !hasEnded : features[family])}
            choices={isOptIn ? ON_OR_OFF : SWITCHES}
            onChange={choose}
          />
        )
      }
    >
      <ErrorNotice error={saving.error} />
      {isAsking && <AllowDesktop onClose={() => setAsking(false)} />}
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
                <StatusBadge
                  status={tool.enabled && !hasEnded ? "on" : "off"}
                  detail={isOptIn ? "" : tool.profile}
                />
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
