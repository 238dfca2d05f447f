import { useResource } from "../../api/resources";

export function useJobs() {
  return useResource("jobs.list", { limit: 1000 });
}
