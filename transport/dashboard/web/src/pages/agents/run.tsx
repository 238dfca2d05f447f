import { useLayoutEffect, useState } from "preact/hooks";
import { awaitNews, call, link } from "../../api/client";
import { useResource } from "../../api/resources";
import { StatusBadge } from "../../components/badge";
import { DialogButton } from "../../components/dialog";
import { DiffView } from "../../components/diff-view";
import { Card, Facts, List, Page, Row } from "../../components/layout";
import { type Loadable, Loaded } from "../../components/loaded";
import { useStore } from "../../lib/store";
import { counted, visible, visibleLine } from "../../lib/text";
import type { Run, RunReport } from "../../model";
import { hrefOf } from "../../shell/route";

const ENDINGS = {
  cancel: { words: "Stop run", effect: "The agent is stopped. What it has done so far is kept." },
  discard: { words: "Discard", effect: "Its worktree and branch are removed." },
  apply: { words: "Apply", effect: "Its changes go into your files, under a checkpoint." },
};

/** Starts over when an ended run is continued or finished, and when the gateway has restarted. */
function useReport(jobId: string): Loadable<RunReport> {
  const [report, setReport] = useState<Loadable<RunReport>>({});
  const listed = useResource("agents.list", {}).data?.runs.find((run) => run.jobId === jobId);
  const linkState = useStore(link);

  useLayoutEffect(() => {
    const leaving = new AbortController();
    async function follow() {
      for (let revision = -1; ; ) {
        const data = await awaitNews("agents.follow", { jobId, revision }, leaving.signal);
        setReport({ data });
        if (data.status !== "running") return;
        revision = data.revision;
      }
    }
    follow().catch((error: Error) => leaving.signal.aborted || setReport({ error }));
    return () => leaving.abort();
  }, [jobId, listed?.status, linkState]);

  return report;
}

function endingsOf({ status, worktree }: Run): (keyof typeof ENDINGS)[] {
  if (status === "running") return ["cancel"];
  return worktree ? ["discard", "apply"] : [];
}

function Endings({ run }: { run: Run }) {
  return (
    <>
      <StatusBadge status={run.status} />
      {endingsOf(run).map((action) => (
        <DialogButton
          key={action}
          text={ENDINGS[action].words}
          tone={action === "apply" ? "primary" : undefined}
          title={`${ENDINGS[action].words}?`}
          confirm={ENDINGS[action].words}
          danger={action !== "apply"}
          onSubmit={() => call("agents.finish", { jobId: run.jobId, action })}
        >
          <p>{ENDINGS[action].effect}</p>
        </DialogButton>
      ))}
    </>
  );
}

function Report({ run }: { run: RunReport }) {
  const afterHeadline = run.text.slice(run.text.indexOf("\n") + 1);
  return (
    <>
      <div class="card body">
        <Facts
          facts={{
            Mode: run.mode,
            Folder: visibleLine(run.cwd),
            Branch: run.branch,
            Changed: run.changed.length > 0 && counted(run.changed.length, "file"),
            Validation: run.validation && <StatusBadge status={run.validation} />,
            Checkpoint: run.checkpointId && <a href={hrefOf("changes")}>{run.checkpointId}</a>,
          }}
        />
      </div>
      <Card title="Attempts">
        <List label="Attempts" items={run.attempts}>
          {({ agent, outcome, processId }) => (
            <Row>
              <strong class="grow">{visibleLine(agent)}</strong>
              <StatusBadge status={outcome} />
              {processId && <a href={hrefOf("jobs", processId)}>Raw output</a>}
            </Row>
          )}
        </List>
      </Card>
      <Card title={run.status === "running" ? "Progress" : "Result"}>
        <DiffView text={afterHeadline} />
      </Card>
    </>
  );
}

export function RunDetail({ id }: { id: string }) {
  const report = useReport(id);
  const run = report.data;
  return (
    <Page
      title={`Run ${id}`}
      hint={run && visible(run.task)}
      actions={run && <Endings run={run} />}
    >
      <Loaded from={report}>{(data) => <Report run={data} />}</Loaded>
    </Page>
  );
}
