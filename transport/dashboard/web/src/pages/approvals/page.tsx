import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { ApprovalCard, NoRequests } from "../../components/approval-card";
import { Segments } from "../../components/controls";
import { Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { Notice } from "../../components/notice";
import type { Approval } from "../../model";
import { ApproveButtons } from "./approve-buttons";
import { SignIns } from "./sign-ins";

const MOST_DECIDED = 30;

/** Oldest first while waiting, so that a new request never pushes a button under the pointer. */
function shownOf(approvals: Approval[], view: string, linkedId: string): Approval[] {
  if (view === "waiting") {
    return approvals.filter(({ id, status }) => status === "pending" || id === linkedId);
  }
  const decided = approvals.filter(({ status }) => status !== "pending");
  return decided.slice(-MOST_DECIDED).reverse();
}

function Request({ approval, highlighted }: { approval: Approval; highlighted: boolean }) {
  const { id } = approval;
  return (
    <ApprovalCard
      approval={approval}
      highlighted={highlighted}
      onDeny={(reason) => call("approvals.deny", { id, reason })}
    >
      <ApproveButtons
        approval={approval}
        onApprove={(session) => call("approvals.approve", { id, session })}
      />
    </ApprovalCard>
  );
}

function Queue({ view, linkedId }: { view: string; linkedId: string }) {
  const all = view === "decided" || linkedId !== "";
  return (
    <Loaded from={useResource("approvals.list", all ? { all } : {})}>
      {({ approvals }) => {
        const shown = shownOf(approvals, view, linkedId);
        return (
          <>
            {linkedId && !approvals.some(({ id }) => id === linkedId) && (
              <Notice tone="warning">The request in this link is not on record.</Notice>
            )}
            {shown.map((each) => (
              <Request key={each.id} approval={each} highlighted={each.id === linkedId} />
            ))}
            {shown.length === 0 && <NoRequests title={`No request is ${view}`} />}
          </>
        );
      }}
    </Loaded>
  );
}

export function ApprovalsPage({ id }: { id: string }) {
  const [view, setView] = useState("waiting");
  return (
    <Page
      title="Approvals"
      hint="Nothing here runs until you say so."
      actions={
        <Segments
          label="Requests to show"
          value={view}
          choices={{ waiting: "Waiting", decided: "Decided" }}
          onChange={setView}
        />
      }
    >
      <Queue key={view} view={view} linkedId={id} />
      <SignIns />
    </Page>
  );
}
