import { counted, visible, visibleLine } from "../lib/text";
import type { Skill, SkillInfo } from "../model";
import { Badge, RiskBadge, StatusBadge } from "./badge";
import { Facts, List } from "./layout";

export function SkillSummary({ skill }: { skill: Skill }) {
  const { name, description, state, bundled, tools, problem } = skill;
  return (
    <span class="grow lead skill">
      <span class="cluster">
        <strong>{visibleLine(name)}</strong>
        {problem ? (
          <StatusBadge status="broken" />
        ) : (
          <StatusBadge status={state} detail={counted(tools.length, "tool")} />
        )}
        {bundled && <Badge>Bundled</Badge>}
      </span>
      <span class="muted">{visible(problem ?? description)}</span>
    </span>
  );
}

/** In the gateway's words, which are those of the command line and of a request to enable it. */
export function SkillPermissions({ summary }: { summary: string }) {
  const lines = [...summary.matchAll(/(?:^|\n)(\w+): ([^\n]*)/g)];
  const facts: Record<string, string> = {};
  for (const [, name = "", value = ""] of lines) facts[name] = visible(value);
  return <Facts facts={facts} />;
}

export function SkillTools({ skill: { name, tools } }: { skill: SkillInfo }) {
  return (
    <List label={`Tools of ${name}`} items={tools} keyOf={(tool) => tool.name}>
      {(tool) => (
        <div class="row">
          <div class="grow lead">
            <strong class="mono">{visibleLine(tool.name)}</strong>
            <p class="muted">{visible(tool.description)}</p>
          </div>
          <RiskBadge risk={tool.riskLevel} />
        </div>
      )}
    </List>
  );
}
