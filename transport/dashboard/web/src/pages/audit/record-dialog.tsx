import { useLayoutEffect } from "preact/hooks";
import { call } from "../../api/client";
import { RiskBadge } from "../../components/badge";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Facts } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { conversationName } from "../../lib/conversation";
import { duration, humanize, pretty, visible, visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { AuditEntry } from "../../model";
import { hrefOf } from "../../shell/route";
import { OutcomeBadge } from "./call-list";

async function wholeRecord(id: number): Promise<AuditEntry> {
  const { entries } = await call("audit.search", { after: id - 1, oldestFirst: true, limit: 1 });
  if (entries[0]?.id !== id) throw new Error("This record is no longer kept.");
  return entries[0];
}

function Record({ entry }: { entry: AuditEntry }) {
  const decision = humanize(entry.decision);
  return (
    <>
      <Facts
        facts={{
          Tool: <strong>{visibleLine(entry.tool)}</strong>,
          Outcome: <OutcomeBadge entry={entry} />,
          Error: entry.errorCode,
          Risk: <RiskBadge risk={entry.risk} />,
          Approval: entry.approvalId ? (
            <a href={hrefOf("approvals", entry.approvalId)}>{decision}</a>
          ) : (
            decision
          ),
          Time: new Date(entry.time).toLocaleString(),
          Took: duration(entry.durationMs),
          Caller: entry.caller,
          Conversation: conversationName(entry.conversation),
        }}
      />
      <h3>Input</h3>
      <pre>{visible(pretty(entry.input))}</pre>
      {entry.output && (
        <>
          <h3>Output</h3>
          <pre>{visible(entry.output)}</pre>
        </>
      )}
    </>
  );
}

interface Props {
  id: number;
  onConversation?: (conversation: string) => void;
  onClose: () => void;
}

export function RecordDialog({ id, onConversation, onClose }: Props) {
  const { result, error, run } = useAction<AuditEntry>();
  useLayoutEffect(() => {
    run(() => wholeRecord(id));
  }, [id]);
  return (
    <Dialog title={`Record ${id}`} wide onClose={onClose}>
      <Loaded from={{ data: result, error }}>{(entry) => <Record entry={entry} />}</Loaded>
      {result && onConversation && (
        <div class="cluster end">
          <Button
            onClick={() => {
              onConversation(result.conversation);
              onClose();
            }}
          >
            Show only this conversation
          </Button>
        </div>
      )}
    </Dialog>
  );
}
