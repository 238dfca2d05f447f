import { visibleLine } from "../lib/text";
import type { Job, JobState } from "../model";
import { StatusBadge } from "./badge";
import { Empty } from "./layout";
import { Time } from "./time";

export function isGoing({ status }: JobState): boolean {
  return status === "running" || status === "queued";
}

export function JobBadge({ job: { status, signal, exitCode } }: { job: JobState }) {
  const detail = status === "failed" ? (signal ?? `exit ${exitCode}`) : "";
  return <StatusBadge status={status} detail={detail} />;
}

/** The content of a job's row. */
export function JobSummary({ job }: { job: Job }) {
  return (
    <>
      <span class="grow">
        <span class="clip mono">{visibleLine(job.command)}</span>
        <span class="clip muted small">{visibleLine(job.cwd)}</span>
      </span>
      <JobBadge job={job} />
      <span class="optional">
        <Time at={job.createdAt} />
      </span>
    </>
  );
}

export function NoJobs({ title }: { title: string }) {
  return (
    <Empty icon="jobs" title={title}>
      Each command that a caller runs shows here, with its live output.
    </Empty>
  );
}
