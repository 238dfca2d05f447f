import { ApprovalCard, NoRequests } from "../../components/approval-card";
import { Loaded } from "../../components/loaded";
import { DashboardLink } from "../dashboard-link";
import type { PanelProps } from "../panels";
import { callTool, refresh, useTool } from "../tools";

/** It never approves: whatever a panel can call, the model's token can too. */
export function ApprovalsPanel({ dashboardUrl }: PanelProps) {
  const deny = (id: string, reason: string) =>
    callTool("approval_deny", { id, reason }).then(refresh);
  return (
    <Loaded from={useTool("show_panel", { panel: "approvals" })}>
      {({ approvals }) =>
        approvals.length === 0 ? (
          <NoRequests title="No request is waiting" />
        ) : (
          approvals.map((each) => (
            <ApprovalCard key={each.id} approval={each} onDeny={(reason) => deny(each.id, reason)}>
              <DashboardLink base={dashboardUrl} page={`approvals/${each.id}`} tone="primary">
                Review in the dashboard
              </DashboardLink>
              {!dashboardUrl && <code>deskhand approvals approve {each.id}</code>}
            </ApprovalCard>
          ))
        )
      }
    </Loaded>
  );
}
