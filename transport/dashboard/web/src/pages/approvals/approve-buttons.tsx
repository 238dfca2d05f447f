import { useState } from "preact/hooks";
import { Button } from "../../components/button";
import { FormDialog } from "../../components/dialog";
import { DiffView } from "../../components/diff-view";
import { ErrorNotice } from "../../components/notice";
import { visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { Approval } from "../../model";

type Approve = (forConversation: boolean) => Promise<unknown>;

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
          <p>
            This call of <code>{visibleLine(approval.tool)}</code> is risk 4: it may destroy or
            publish something for good.
          </p>
          <DiffView text={approval.summary} />
        </FormDialog>
      )}
    </>
  );
}
