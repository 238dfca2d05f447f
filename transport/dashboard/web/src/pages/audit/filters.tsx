import { useEffect, useState } from "preact/hooks";
import { useResource } from "../../api/resources";
import { Button } from "../../components/button";
import { choicesOf, Search, Select } from "../../components/controls";
import { conversationName } from "../../lib/conversation";
import { humanize } from "../../lib/text";
import type { AuditFilters } from "../../model";

const OUTCOMES = ["succeeded", "failed", "refused", "cancelled", "interrupted"];
const CALLERS = ["http", "stdio", "cli", "dashboard"];
const TYPING_PAUSE_MS = 120;

interface Props {
  filters: AuditFilters;
  onChange: (changed: AuditFilters) => void;
}

export function Filters({ filters, onChange }: Props) {
  const [typed, setTyped] = useState("");
  const tools = useResource("tools.catalog", {}).data?.tools.map(({ name }) => name) ?? [];
  const query = typed.trim() || undefined;

  useEffect(() => {
    if (query === filters.query) return;
    const timer = setTimeout(() => onChange({ query }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [query, filters.query]);

  const select = (name: "tool" | "outcome" | "caller", choices: Record<string, string>) => (
    <Select
      label={humanize(name)}
      value={filters[name] ?? ""}
      choices={{ "": `Any ${name}`, ...choices }}
      onChange={(value) => onChange({ [name]: value || undefined })}
    />
  );

  return (
    <div class="cluster filters">
      <Search label="Search the audit" value={typed} onChange={setTyped} />
      {select("tool", choicesOf(tools.sort()))}
      {select("outcome", choicesOf(OUTCOMES, humanize))}
      {select("caller", choicesOf(CALLERS))}
      {filters.conversation && (
        <Button icon="close" onClick={() => onChange({ conversation: undefined })}>
          <span class="clip">Only {conversationName(filters.conversation)}</span>
        </Button>
      )}
    </div>
  );
}
