import { useResource } from "../../api/resources";
import { StatusBadge } from "../../components/badge";
import type { JobState } from "../../model";

export function useJobs() {
  return useResource("jobs.list", { limit: 1000 });
}

export function isGoing({ status }: JobState): boolean {
  return status === "running" || status === "queued";
}

export function JobBadge({ job: { status, signal, exitCode } }: { job: JobState }) {
  const detail = status === "failed" ? (signal ?? `exit ${exitCode}`) : "";
  return <StatusBadge status={status} detail={detail} />;
}
