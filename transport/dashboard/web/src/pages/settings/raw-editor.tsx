import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { Button } from "../../components/button";
import { Card } from "../../components/layout";
import { ErrorNotice, Notice } from "../../components/notice";
import { useAction } from "../../lib/use-action";

type File = Answer<"config.read">;

export function RawEditor({ onDisk }: { onDisk: File }) {
  // A draft keeps the revision that it began from, so that it never overwrites a later change.
  const [draft, setDraft] = useState<File>();
  const writing = useAction<string>();
  const shown = draft ?? onDisk;

  function edit(next: File | undefined) {
    setDraft(next);
    writing.reset();
  }

  const write = (check: boolean) =>
    writing.run(async () => {
      await call("config.write", { text: shown.text, revision: shown.revision, check });
      if (check) return "These settings are valid.";
      setDraft(undefined);
      return "Saved.";
    });

  return (
    <Card
      title="config.json"
      hint="The file as it is on disk. What it leaves out has its default."
      actions={
        <>
          <Button disabled={!draft} onClick={() => edit(undefined)}>
            Revert
          </Button>
          <Button busy={writing.busy} onClick={() => write(true)}>
            Validate
          </Button>
          <Button tone="primary" disabled={!draft} busy={writing.busy} onClick={() => write(false)}>
            Save
          </Button>
        </>
      }
    >
      <div class="body stack tight">
        <ErrorNotice error={writing.error} />
        {writing.result && <Notice tone="good">{writing.result}</Notice>}
        <textarea
          class="mono"
          aria-label="Text of config.json"
          rows={28}
          spellcheck={false}
          value={shown.text}
          onInput={(event) => edit({ ...shown, text: event.currentTarget.value })}
        />
      </div>
    </Card>
  );
}
