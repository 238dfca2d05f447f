import { CheckpointDiff, CheckpointList } from "../../components/checkpoint-list";
import { Card } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import type { PanelProps } from "../panels";
import { useTool } from "../tools";
import { Repository } from "./repository";

const MOST_LISTED = 10;

function Diff({ checkpointId }: { checkpointId: string }) {
  return (
    <Loaded from={useTool("checkpoint_list", { checkpointId, diff: true })}>
      {({ text }) => <CheckpointDiff text={text} />}
    </Loaded>
  );
}

/** Without a path, git is asked about the folder that changed last. */
export function ChangesPanel({ path }: PanelProps) {
  const listing = useTool("checkpoint_list", { path, limit: MOST_LISTED });
  const repo = path ?? listing.data?.checkpoints[0]?.folder;
  return (
    <>
      {repo && <Repository key={repo} repo={repo} isGuess={!path} />}
      <Card title="Checkpoints">
        <Loaded from={listing}>
          {({ checkpoints }) => (
            <CheckpointList
              checkpoints={checkpoints}
              diff={({ checkpointId }) => <Diff checkpointId={checkpointId} />}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
