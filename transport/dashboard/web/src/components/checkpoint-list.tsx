import type { ComponentChildren } from "preact";
import { counted, visibleLine } from "../lib/text";
import type { Checkpoint } from "../model";
import { DiffView } from "./diff-view";
import { Disclosure } from "./disclosure";
import { Empty, List } from "./layout";
import { Time } from "./time";

const MOST_NAMED = 4;

/** The two lines that head the text of a checkpoint, and repeat its row. */
const HEADING = /^.*\n {2}in .*\n/;

interface Slots {
  /** Rendered only once the checkpoint is opened. */
  diff: (checkpoint: Checkpoint) => ComponentChildren;
  actions?: (checkpoint: Checkpoint) => ComponentChildren;
}

export function changedFiles({ changed, changedCount, folder }: Checkpoint): string {
  const names = changed
    .slice(0, MOST_NAMED)
    .map((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path));
  const more = changedCount > names.length ? ` and ${changedCount - names.length} more` : "";
  return visibleLine(names.join(", ") + more);
}

export function CheckpointDiff({ text }: { text: string }) {
  return <DiffView text={text.replace(HEADING, "")} />;
}

function Entry({ checkpoint, diff, actions }: Slots & { checkpoint: Checkpoint }) {
  const summary = (
    <>
      <span class="grow">
        <span class="clip">
          <strong>{visibleLine(checkpoint.tool ?? "From outside")}</strong>{" "}
          <span class="mono">{visibleLine(checkpoint.title)}</span>
        </span>
        <span class="clip muted small">
          {changedFiles(checkpoint)} in {visibleLine(checkpoint.folder)}
        </span>
      </span>
      <span class="muted small optional">{counted(checkpoint.changedCount, "file")}</span>
      <Time at={checkpoint.time} />
    </>
  );
  return (
    <Disclosure summary={summary} actions={actions?.(checkpoint)}>
      {diff(checkpoint)}
    </Disclosure>
  );
}

export function CheckpointList({ checkpoints, ...slots }: Slots & { checkpoints: Checkpoint[] }) {
  return (
    <List
      label="Checkpoints"
      items={checkpoints}
      keyOf={({ checkpointId }) => checkpointId}
      empty={
        <Empty icon="changes" title="No changes">
          Each call that changes files leaves a checkpoint here, which you can take back.
        </Empty>
      }
    >
      {(checkpoint) => <Entry checkpoint={checkpoint} {...slots} />}
    </List>
  );
}
