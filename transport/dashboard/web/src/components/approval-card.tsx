import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { conversationName } from "../lib/conversation";
import { visible, visibleLine } from "../lib/text";
import { useAction } from "../lib/use-action";
import type { Approval, ApprovalRequest } from "../model";
import { RiskBadge, StatusBadge } from "./badge";
import { Button } from "./button";
import { DiffView } from "./diff-view";
import { Empty } from "./layout";
import { ErrorNotice } from "./notice";
import { Time } from "./time";

interface Props {
  approval: ApprovalRequest & Partial<Approval>;
  highlighted?: boolean;
  onDeny: (reason: string) => Promise<unknown>;
  /** Further controls while it is pending, such as `ApproveButtons`. */
  children?: ComponentChildren;
}

/** Neither a form nor a dialog: a panel's frame may forbid the first and be too low for the second. */
function Denial({ onDeny, onCancel }: Pick<Props, "onDeny"> & { onCancel: () => void }) {
  const reason = useRef<HTMLInputElement>(null);
  const denying = useAction();
  const deny = () => denying.run(() => onDeny(reason.current?.value ?? "").then(onCancel));
  useLayoutEffect(() => reason.current?.focus(), []);

  function onKeyDown({ key, isComposing }: KeyboardEvent) {
    if (isComposing) return;
    if (key === "Enter") deny();
    if (key === "Escape") onCancel();
  }

  return (
    <footer class="body cluster end">
      <input
        ref={reason}
        type="text"
        class="grow"
        aria-label="Reason"
        placeholder="A reason for the model (optional)"
        maxLength={2000}
        onKeyDown={onKeyDown}
      />
      <Button onClick={onCancel}>Cancel</Button>
      <Button tone="danger" busy={denying.busy} onClick={deny}>
        Deny request
      </Button>
      <ErrorNotice error={denying.error} />
    </footer>
  );
}

export function ApprovalCard({ approval, highlighted, onDeny, children }: Props) {
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (highlighted) card.current?.focus();
  }, [highlighted]);
  const [isDenying, setDenying] = useState(false);
  const { id, status, denial, conversation, caller } = approval;
  const tool = visibleLine(approval.tool);
  const isOpen = status === "pending" || status === "approved";

  function stopDenying() {
    setDenying(false);
    card.current?.focus();
  }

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
          {conversation && `${conversationName(conversation)} · ${caller} · `}
          <Time at={approval.createdMs} />
        </span>
      </header>
      <DiffView text={approval.summary} />
      {denial && <p class="body muted">Your reason: {visible(denial)}</p>}
      {isOpen && isDenying && <Denial onDeny={onDeny} onCancel={stopDenying} />}
      {isOpen && !isDenying && (
        <footer class="body cluster">
          <span class="muted small grow">
            {status === "approved" && "It runs when the caller repeats the call. "}
            {status === "pending" && approval.approvalsGiven > 0 && "Confirmed once of twice. "}
            Expires at <Time at={approval.expiresMs} />
          </span>
          <div class="cluster">
            <Button onClick={() => setDenying(true)}>Deny</Button>
            {status === "pending" && children}
          </div>
        </footer>
      )}
    </article>
  );
}

export function NoRequests({ title }: { title: string }) {
  return (
    <div class="card">
      <Empty icon="approvals" title={title}>
        A call that needs your approval shows here, with its exact command or diff.
      </Empty>
    </div>
  );
}
