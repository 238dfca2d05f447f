import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { counted, visibleLine } from "../lib/text";
import type { Checkpoint } from "../model";
import { Icon } from "./icon";
import { Empty, List } from "./layout";
import { Time } from "./time";

const MOST_NAMED = 4;

interface Slots {
  /** Rendered only once the checkpoint is opened. */
  diff: (checkpoint: Checkpoint) => ComponentChildren;
  actions: (checkpoint: Checkpoint) => ComponentChildren;
}

export function changedFiles({ changed, changedCount, folder }: Checkpoint): string {
  const names = changed
    .slice(0, MOST_NAMED)
    .map((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path));
  const more = changedCount > names.length ? ` and ${changedCount - names.length} more` : "";
  return visibleLine(names.join(", ") + more);
}

function Entry({ checkpoint, diff, actions }: Slots & { checkpoint: Checkpoint }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <div class="row">
        <button
          type="button"
          class="disclosure grow"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          data-row
        >
          <Icon name={isOpen ? "down" : "right"} />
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
        </button>
        {actions(checkpoint)}
      </div>
      {isOpen && diff(checkpoint)}
    </>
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
