import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { Button } from "../../components/button";
import { Empty, Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice, Notice } from "../../components/notice";
import { counted } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { AuditFilters } from "../../model";
import { CallList } from "./call-list";
import { CallChart } from "./chart";
import { exportRecords } from "./export";
import { Filters } from "./filters";
import { RecordDialog } from "./record-dialog";

const PAGE_RECORDS = 50;

async function checkChain(): Promise<string> {
  const { records } = await call("audit.verify", {});
  return `The chain of ${counted(records, "record")} is whole.`;
}

export function AuditPage() {
  const [filters, setFilters] = useState<AuditFilters>({});
  // The last id of each page before this one.
  const [cursors, setCursors] = useState<number[]>([]);
  const [opened, setOpened] = useState<number>();
  const chore = useAction<string>();
  const query = { ...filters, after: cursors.at(-1), limit: PAGE_RECORDS, brief: true };
  const page = useResource("audit.search", query);
  const lastOfFullPage = page.data?.entries[PAGE_RECORDS - 1];

  function filter(changed: AuditFilters) {
    setFilters((current) => ({ ...current, ...changed }));
    setCursors([]);
  }

  const download = async () => `Exported ${counted(await exportRecords(filters), "record")}.`;

  return (
    <Page
      title="Audit"
      hint="Every call, refused ones too, and your own changes."
      actions={
        <>
          <Button busy={chore.busy} onClick={() => chore.run(checkChain)}>
            Check chain
          </Button>
          <Button busy={chore.busy} onClick={() => chore.run(download)}>
            Export
          </Button>
        </>
      }
    >
      <ErrorNotice error={chore.error} />
      {chore.result && <Notice tone="good">{chore.result}</Notice>}
      <CallChart />
      <Filters filters={filters} onChange={filter} />
      {page.data?.note && <Notice tone="warning">{page.data.note}</Notice>}
      <div class="card">
        <Loaded from={page}>
          {({ entries }) => (
            <CallList
              label="Records"
              entries={entries}
              onOpen={setOpened}
              empty={
                <Empty icon="audit" title="No records">
                  {Object.values(filters).some(Boolean)
                    ? "Nothing passes this search and these filters."
                    : "Each call is recorded here, with its input and output."}
                </Empty>
              }
            />
          )}
        </Loaded>
      </div>
      {(cursors.length > 0 || lastOfFullPage) && (
        <div class="cluster end">
          <Button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
            Newer
          </Button>
          <Button
            disabled={!lastOfFullPage}
            onClick={() => lastOfFullPage && setCursors([...cursors, lastOfFullPage.id])}
          >
            Older
          </Button>
        </div>
      )}
      {opened && (
        <RecordDialog
          id={opened}
          onConversation={(conversation) => filter({ conversation })}
          onClose={() => setOpened(undefined)}
        />
      )}
    </Page>
  );
}
