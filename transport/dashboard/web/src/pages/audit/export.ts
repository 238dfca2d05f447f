import { call } from "../../api/client";
import type { AuditFilters } from "../../model";

const PAGE_RECORDS = 5000;
const DOWNLOAD_START_MS = 60_000;

/** Downloads the records that pass the filters as JSON Lines, oldest first. Gives their number. */
export async function exportRecords(filters: AuditFilters): Promise<number> {
  const pages: Blob[] = [];
  let count = 0;
  for (let after = 0; ; ) {
    const query = { ...filters, after, oldestFirst: true, limit: PAGE_RECORDS };
    const { entries, note } = await call("audit.search", query);
    const last = entries.at(-1);
    if (!last && note) throw new Error(`The newest records are missing. ${note}`);
    if (!last) break;
    pages.push(new Blob(entries.map((entry) => `${JSON.stringify(entry)}\n`)));
    count += entries.length;
    after = last.id;
  }
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob(pages, { type: "application/jsonl" }));
  anchor.download = "deskhand-audit.jsonl";
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), DOWNLOAD_START_MS);
  return count;
}
