import { Disclosure } from "../../components/disclosure";
import { List, Row } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { SkillPermissions, SkillSummary, SkillTools } from "../../components/skill";
import { useTool } from "../tools";

function Details({ name }: { name: string }) {
  return (
    <div class="skill-details">
      <Loaded from={useTool("skill_info", { name })}>
        {(skill) => (
          <>
            <div class="body">
              <SkillPermissions summary={skill.summary} />
            </div>
            <SkillTools skill={skill} />
          </>
        )}
      </Loaded>
    </div>
  );
}

export function SkillsPanel() {
  return (
    <div class="card">
      <Loaded from={useTool("skill_list", {})}>
        {({ skills }) => (
          <List label="Skills" items={skills} keyOf={({ name }) => name}>
            {(skill) =>
              skill.problem ? (
                <Row>
                  <SkillSummary skill={skill} />
                </Row>
              ) : (
                <Disclosure summary={<SkillSummary skill={skill} />}>
                  <Details name={skill.name} />
                </Disclosure>
              )
            }
          </List>
        )}
      </Loaded>
    </div>
  );
}
