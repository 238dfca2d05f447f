import { useResource } from "./resources";

/** How many requests and sign-ins wait for the owner's decision. */
export function useWaitingCount(): number {
  const approvals = useResource("approvals.list", {}).data?.approvals ?? [];
  const signIns = useResource("clients.list", {}).data?.pending ?? [];
  return approvals.filter(({ status }) => status === "pending").length + signIns.length;
}
