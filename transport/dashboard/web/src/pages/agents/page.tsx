import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { Badge, StatusBadge } from "../../components/badge";
import { choicesOf, Field } from "../../components/controls";
import { DialogButton } from "../../components/dialog";
import type { Fields } from "../../components/form";
import { Card, Empty, List, Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { visibleLine } from "../../lib/text";
import type { Agent, Run } from "../../model";
import { go, hrefOf } from "../../shell/route";
import { Chain } from "./chain";
import { FallbackPolicy } from "./fallback-policy";
import { RunDetail } from "./run";

const MODES = {
  plan: "Plan: only reads",
  review: "Review: only reads",
  execute: "Execute: changes files",
  fix: "Fix: changes files until the validation passes",
  pr: "Pull request: changes files and commits",
};

async function start(fields: Fields) {
  const { jobId } = await call("agents.start", {
    task: fields("task"),
    cwd: fields("cwd").trim(),
    mode: fields("mode"),
    agent: fields("agent") || undefined,
  });
  go("agents", jobId);
}

function NewTask({ agents }: { agents: Agent[] }) {
  const installed = agents.filter(({ path }) => path).map(({ id }) => id);
  return (
    <DialogButton
      text="New task"
      icon="plus"
      tone="primary"
      title="New task"
      confirm="Start"
      onSubmit={start}
    >
      <Field label="Task" name="task" rows={4} required />
      <Field label="Folder" name="cwd" look="mono" placeholder="~/Projects/app" required />
      <Field label="Mode" name="mode" choices={MODES} />
      <Field label="Agent" name="agent" choices={{ "": "The chain", ...choicesOf(installed) }} />
    </DialogButton>
  );
}

function Runs({ runs }: { runs: Run[] }) {
  return (
    <Card title="Runs">
      <List
        label="Runs"
        items={runs}
        keyOf={({ jobId }) => jobId}
        empty={
          <Empty icon="agents" title="No runs">
            Tasks that you or a caller hand to an agent show here, with their progress and diff.
          </Empty>
        }
      >
        {(run) => (
          <a class="row" href={hrefOf("agents", run.jobId)} data-row>
            <span class="grow">
              <span class="clip">{visibleLine(run.task)}</span>
              <span class="clip muted small">{visibleLine(run.cwd)}</span>
            </span>
            <Badge>{run.mode}</Badge>
            <StatusBadge status={run.status} />
          </a>
        )}
      </List>
    </Card>
  );
}

function Overview() {
  const listing = useResource("agents.list", {});
  const settings = useResource("config.show", {});
  return (
    <Page
      title="Agents"
      hint="Coding agents that take on whole tasks."
      actions={<NewTask agents={listing.data?.agents ?? []} />}
    >
      <Loaded from={listing}>
        {({ agents, runs }) => (
          <>
            <Loaded from={settings}>
              {(data) => (
                <div class="columns">
                  <Chain agents={agents} runs={runs} settings={data} />
                  <FallbackPolicy policy={data.autopilot.fallbackPolicy} />
                </div>
              )}
            </Loaded>
            <Runs runs={runs} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function AgentsPage({ id }: { id: string }) {
  return id ? <RunDetail id={id} /> : <Overview />;
}
