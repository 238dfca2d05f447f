import { useState } from "preact/hooks";
import { Search } from "../../components/controls";
import { Empty, List, Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { Time } from "../../components/time";
import { matches, visibleLine } from "../../lib/text";
import { hrefOf } from "../../shell/route";
import { JobDetail } from "./detail";
import { JobBadge, useJobs } from "./state";

function JobList() {
  const [search, setSearch] = useState("");
  return (
    <Page
      title="Jobs"
      hint="Commands that are running, and those that ended lately."
      actions={<Search label="Search jobs" value={search} onChange={setSearch} />}
    >
      <div class="card">
        <Loaded from={useJobs()}>
          {({ jobs }) => (
            <List
              label="Jobs"
              items={jobs.filter((job) => matches(search, job.command, job.cwd, job.status))}
              keyOf={({ processId }) => processId}
              empty={
                <Empty icon="jobs" title={search ? "No job matches" : "No jobs"}>
                  Each command that a caller runs shows here, with its live output.
                </Empty>
              }
            >
              {(job) => (
                <a class="row" href={hrefOf("jobs", job.processId)} data-row>
                  <span class="grow">
                    <span class="clip mono">{visibleLine(job.command)}</span>
                    <span class="clip muted small">{visibleLine(job.cwd)}</span>
                  </span>
                  <JobBadge job={job} />
                  <Time at={job.createdAt} />
                </a>
              )}
            </List>
          )}
        </Loaded>
      </div>
    </Page>
  );
}

export function JobsPage({ id }: { id: string }) {
  return id ? <JobDetail id={id} /> : <JobList />;
}
