import { useState } from "preact/hooks";
import { call, hasCode } from "../api/client";
import type { Answer } from "../api/operations";
import { useResource } from "../api/resources";
import { Button } from "../components/button";
import { CheckpointDiff, CheckpointList, changedFiles } from "../components/checkpoint-list";
import { Checkbox, Search } from "../components/controls";
import { FormDialog } from "../components/dialog";
import type { Fields } from "../components/form";
import { Page } from "../components/layout";
import { Loaded } from "../components/loaded";
import { Notice } from "../components/notice";
import { counted, matches, visible } from "../lib/text";
import type { Checkpoint } from "../model";

const MOST_LISTED = 200;

function Diff({ checkpointId }: { checkpointId: string }) {
  return (
    <Loaded from={useResource("undo.list", { checkpointId, diff: true })}>
      {({ text }) => <CheckpointDiff text={text} />}
    </Loaded>
  );
}

interface UndoProps {
  checkpoint: Checkpoint;
  onUndone: (answer: Answer<"undo">) => void;
  onClose: () => void;
}

function UndoDialog({ checkpoint, onUndone, onClose }: UndoProps) {
  const [hasConflict, setHasConflict] = useState(false);

  async function undo(fields: Fields) {
    const options = { since: fields("since") !== "", force: fields("force") !== "" };
    try {
      onUndone(await call("undo", { checkpointId: checkpoint.checkpointId, ...options }));
    } catch (error) {
      if (hasCode(error, "CONFLICT")) setHasConflict(true);
      throw error;
    }
  }

  return (
    <FormDialog title="Undo this change?" confirm="Undo" danger onSubmit={undo} onClose={onClose}>
      <p>
        This takes back what happened to <strong>{changedFiles(checkpoint)}</strong>. The undo gets
        a checkpoint of its own.
      </p>
      <Checkbox label="Also undo all later calls" name="since" />
      {hasConflict && <Checkbox label="Force: overwrite what has changed since" name="force" />}
    </FormDialog>
  );
}

export function ChangesPage() {
  const [search, setSearch] = useState("");
  const [undoing, setUndoing] = useState<Checkpoint>();
  const [undone, setUndone] = useState<Answer<"undo">>();
  const isFound = ({ tool, title, changed }: Checkpoint) =>
    matches(search, tool ?? "", title, ...changed);

  return (
    <Page
      title="Changes"
      hint="What calls did to your files, newest first."
      actions={<Search label="Search changes" value={search} onChange={setSearch} />}
    >
      {undone && (
        <Notice tone="good">
          Restored {counted(undone.changed.length, "file")}. {visible(undone.note ?? "")}
        </Notice>
      )}
      <div class="card">
        <Loaded from={useResource("undo.list", { limit: MOST_LISTED })}>
          {({ checkpoints }) => (
            <CheckpointList
              checkpoints={checkpoints.filter(isFound)}
              diff={({ checkpointId }) => <Diff checkpointId={checkpointId} />}
              actions={(checkpoint) => <Button onClick={() => setUndoing(checkpoint)}>Undo</Button>}
            />
          )}
        </Loaded>
      </div>
      {undoing && (
        <UndoDialog
          checkpoint={undoing}
          onUndone={setUndone}
          onClose={() => setUndoing(undefined)}
        />
      )}
    </Page>
  );
}
