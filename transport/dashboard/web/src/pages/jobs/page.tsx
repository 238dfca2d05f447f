import { useState } from "preact/hooks";
import { Search } from "../../components/controls";
import { JobSummary, NoJobs } from "../../components/job-list";
import { List, Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { matches } from "../../lib/text";
import { hrefOf } from "../../shell/route";
import { JobDetail } from "./detail";
import { useJobs } from "./use-jobs";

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
              empty={<NoJobs title={search ? "No job matches" : "No jobs"} />}
            >
              {(job) => (
                <a class="row" href={hrefOf("jobs", job.processId)} data-row>
                  <JobSummary job={job} />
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
