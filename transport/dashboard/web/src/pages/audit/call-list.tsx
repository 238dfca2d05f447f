import type { ComponentChildren } from "preact";
import { StatusBadge } from "../../components/badge";
import { List } from "../../components/layout";
import { Time } from "../../components/time";
import { duration, visibleLine } from "../../lib/text";
import type { AuditEntry } from "../../model";

const TELLING_INPUTS = ["command", "task", "pattern", "query", "path", "name", "key"];
const MOST_CHARACTERS = 200;

/** The part of a call's input that says most about it. */
function gistOf(input: unknown): string {
  if (typeof input !== "object" || input === null) return String(input ?? "");
  const fields = input as Record<string, unknown>;
  const telling = [...TELLING_INPUTS.map((name) => fields[name]), ...Object.values(fields)];
  const text = telling.find((value) => typeof value === "string");
  return text ?? (Object.keys(fields).length > 0 ? JSON.stringify(fields) : "");
}

export function OutcomeBadge({ entry: { decision, outcome } }: { entry: AuditEntry }) {
  if (decision === "pending") return <StatusBadge status="asked" />;
  return <StatusBadge status={decision === "denied" ? decision : outcome} />;
}

interface Props {
  label: string;
  entries: AuditEntry[];
  empty?: ComponentChildren;
  onOpen: (id: number) => void;
}

export function CallList({ entries, onOpen, ...list }: Props) {
  return (
    <List items={entries} keyOf={({ id }) => id} {...list}>
      {(entry) => (
        <button type="button" class="row call" onClick={() => onOpen(entry.id)} data-row>
          <Time at={entry.time} />
          <strong class="clip">{visibleLine(entry.tool)}</strong>
          <span class="clip muted mono gist">
            {visibleLine(gistOf(entry.input).slice(0, MOST_CHARACTERS))}
          </span>
          <span class="muted small roomy">{entry.caller}</span>
          <span class="muted small roomy">{duration(entry.durationMs)}</span>
          <OutcomeBadge entry={entry} />
        </button>
      )}
    </List>
  );
}
