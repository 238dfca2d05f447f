import { Disclosure } from "../../components/disclosure";
import { isGoing, JobSummary, NoJobs } from "../../components/job-list";
import { List } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { refresh, useTool } from "../tools";
import { Tail } from "./tail";

const MOST_LISTED = 10;

export function JobsPanel() {
  return (
    <div class="card">
      <Loaded from={useTool("shell_list", { limit: MOST_LISTED })}>
        {({ jobs }) => (
          <List
            label="Jobs"
            items={jobs}
            keyOf={({ processId }) => processId}
            empty={<NoJobs title="No jobs" />}
          >
            {(job, place) => (
              <Disclosure summary={<JobSummary job={job} />} startsOpen={place === 0}>
                <Tail processId={job.processId} onEnd={isGoing(job) ? refresh : undefined} />
              </Disclosure>
            )}
          </List>
        )}
      </Loaded>
    </div>
  );
}
