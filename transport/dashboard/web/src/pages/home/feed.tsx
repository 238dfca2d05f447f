import { useState } from "preact/hooks";
import { useResource } from "../../api/resources";
import { Icon } from "../../components/icon";
import { Card, Empty } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { conversationName, isOwner } from "../../lib/conversation";
import { counted } from "../../lib/text";
import type { AuditEntry } from "../../model";
import { hrefOf } from "../../shell/route";
import { CallList } from "../audit/call-list";
import { RecordDialog } from "../audit/record-dialog";

const RECENT_CALLS = 100;
const MOST_IN_GROUP = 8;

const OWNER = "owner";

/** The conversation with the newest call comes first, and the owner's own calls last. */
function byConversation(entries: AuditEntry[]): [string, AuditEntry[]][] {
  const groups = new Map<string, AuditEntry[]>();
  for (const entry of entries) {
    const key = isOwner(entry.caller) ? OWNER : entry.conversation;
    groups.set(key, [...(groups.get(key) ?? []), entry]);
  }
  return [...groups].sort(([a], [b]) => Number(a === OWNER) - Number(b === OWNER));
}

export function Feed() {
  const recent = useResource("audit.search", { limit: RECENT_CALLS, brief: true });
  const clients = useResource("clients.list", {}).data?.clients;
  const nameOf = (key: string) => (key === OWNER ? "You" : conversationName(key, clients));
  const [opened, setOpened] = useState<number>();
  return (
    <Card title="Live calls" actions={<a href={hrefOf("audit")}>See all</a>}>
      <Loaded from={recent}>
        {({ entries }) =>
          entries.every(({ caller }) => isOwner(caller)) ? (
            <Empty icon="conversation" title="No calls yet">
              Give a client the MCP URL, and its calls show here as they happen.
            </Empty>
          ) : (
            byConversation(entries).map(([key, calls]) => (
              <div key={key}>
                <div class="group">
                  <Icon name="conversation" />
                  <h3 class="grow clip">{nameOf(key)}</h3>
                  {counted(calls.length, "recent call")}
                </div>
                <CallList
                  label={`Calls of ${nameOf(key)}`}
                  entries={calls.slice(0, MOST_IN_GROUP)}
                  onOpen={setOpened}
                />
              </div>
            ))
          )
        }
      </Loaded>
      {opened && <RecordDialog id={opened} onClose={() => setOpened(undefined)} />}
    </Card>
  );
}
