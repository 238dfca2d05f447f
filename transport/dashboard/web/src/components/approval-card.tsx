import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { conversationName } from "../lib/conversation";
import { visible, visibleLine } from "../lib/text";
import { useAction } from "../lib/use-action";
import type { Approval } from "../model";
import { RiskBadge, StatusBadge } from "./badge";
import { Button } from "./button";
import { Field } from "./controls";
import { DialogButton, FormDialog } from "./dialog";
import { DiffView } from "./diff-view";
import { ErrorNotice } from "./notice";
import { Time } from "./time";

type Approve = (forConversation: boolean) => Promise<unknown>;

interface Props {
  approval: Approval;
  highlighted?: boolean;
  onDeny: (reason: string) => Promise<unknown>;
  /** Further controls while it is pending, such as `ApproveButtons`. */
  children?: ComponentChildren;
}

export function ApprovalCard({ approval, highlighted, onDeny, children }: Props) {
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (highlighted) card.current?.focus();
  }, [highlighted]);
  const { id, status, denial } = approval;
  const tool = visibleLine(approval.tool);
  const isOpen = status === "pending" || status === "approved";

  return (
    <article
      ref={card}
      class="card approval"
      aria-label={`${tool} request ${id}`}
      aria-current={highlighted}
      tabIndex={-1}
      data-row
    >
      <header class="heading">
        <div class="cluster grow">
          <strong class="mono">{tool}</strong>
          <RiskBadge risk={approval.risk} />
          {status !== "pending" && <StatusBadge status={status} />}
        </div>
        <span class="muted small">
          {conversationName(approval.conversation)} · {approval.caller} ·{" "}
          <Time at={approval.createdMs} />
        </span>
      </header>
      <DiffView text={approval.summary} />
      {denial && <p class="body muted">Your reason: {visible(denial)}</p>}
      {isOpen && (
        <footer class="body cluster">
          <span class="muted small grow">
            {status === "approved" && "It runs when the caller repeats the call. "}
            {status === "pending" && approval.approvalsGiven > 0 && "Confirmed once of twice. "}
            Expires at <Time at={approval.expiresMs} />
          </span>
          <DialogButton
            text="Deny"
            title={`Deny ${tool}`}
            confirm="Deny"
            danger
            onSubmit={(fields) => onDeny(fields("reason"))}
          >
            <Field label="Reason" name="reason" hint="Optional. The model receives it." />
          </DialogButton>
          {status === "pending" && children}
        </footer>
      )}
    </article>
  );
}

export function ApproveButtons({
  approval,
  onApprove,
}: {
  approval: Approval;
  onApprove: Approve;
}) {
  const action = useAction();
  const [isConfirming, setConfirming] = useState(false);
  const needsTwo = approval.requirement === "double";

  function approve(click: MouseEvent, forConversation: boolean) {
    // The second half of a double click may land on the request that has moved up.
    if (click.detail > 1) return;
    action.run(async () => {
      if (approval.approvalsGiven === 0) await onApprove(forConversation);
      setConfirming(needsTwo);
    });
  }

  return (
    <>
      {approval.canCoverConversation && (
        <Button busy={action.busy} onClick={(click) => approve(click, true)}>
          Approve for conversation
        </Button>
      )}
      <Button tone="primary" busy={action.busy} onClick={(click) => approve(click, false)}>
        Approve once
      </Button>
      <ErrorNotice error={action.error} />
      {isConfirming && (
        <FormDialog
          title="Confirm a second time"
          confirm="Confirm and approve"
          danger
          wide
          onSubmit={() => onApprove(false)}
          onClose={() => setConfirming(false)}
        >
          <p>This is risk 4: it may destroy or publish something for good.</p>
          <DiffView text={approval.summary} />
        </FormDialog>
      )}
    </>
  );
}
