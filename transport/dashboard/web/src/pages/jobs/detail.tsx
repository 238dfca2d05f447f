import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { Button } from "../../components/button";
import { Field } from "../../components/controls";
import { DialogButton } from "../../components/dialog";
import { Form } from "../../components/form";
import { isGoing, JobBadge } from "../../components/job-list";
import { Page } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { Terminal, type Write } from "../../components/terminal";
import { Time } from "../../components/time";
import { utf8 } from "../../lib/bytes";
import { counted, visible, visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { JobState } from "../../model";
import { outputOf } from "./output";
import { useInput } from "./use-input";
import { useJobs } from "./use-jobs";

const CLEAR = utf8("\x1bc");

/** A job keeps only the start and the end of a long output. */
function gapMark(bytes: number): Uint8Array {
  return utf8(`\x1b[0m\n\x1b[7m ${counted(bytes, "byte")} dropped here \x1b[0m\n`);
}

function LineInput({ onLine }: { onLine: (line: string) => void }) {
  return (
    <Form
      class="cluster bottom"
      onSubmit={(fields, form) => {
        onLine(`${fields("line")}\n`);
        form.reset();
      }}
    >
      <div class="grow">
        <Field label="Input" name="line" look="mono" placeholder="A line for the job to read" />
      </div>
      <Button type="submit">Send</Button>
    </Form>
  );
}

export function JobDetail({ id: processId }: { id: string }) {
  const job = useJobs().data?.jobs.find((each) => each.processId === processId);
  const [followed, setFollowed] = useState<JobState>();
  const [lacksStart, setLacksStart] = useState(false);
  const state = job ?? followed;
  const input = useInput(processId, state?.status === "running");
  const following = useAction();

  async function follow(write: Write, signal: AbortSignal) {
    for await (const { part, bytes, isCut } of outputOf(processId, signal)) {
      if (isCut) {
        setLacksStart(true);
        await write(CLEAR);
      }
      if (part.skippedBytes) await write(gapMark(part.skippedBytes));
      await write(bytes);
      setFollowed(part);
    }
  }

  return (
    <Page
      title={`Job ${processId}`}
      hint={
        job && (
          <>
            Started <Time at={job.createdAt} /> in {visibleLine(job.cwd)}
          </>
        )
      }
      actions={
        <>
          {state && <JobBadge job={state} />}
          {state && isGoing(state) && (
            <DialogButton
              text="Stop job"
              title="Stop this job?"
              confirm="Stop job"
              danger
              onSubmit={() => call("jobs.stop", { processId })}
            >
              <p>Every process that it started is ended too.</p>
            </DialogButton>
          )}
        </>
      }
    >
      {job && <pre>{visible(job.command)}</pre>}
      <ErrorNotice error={following.error ?? input.error} />
      {lacksStart && (
        <p class="muted small">
          Earlier output is left out: this starts at about the last megabyte.
        </p>
      )}
      <Terminal
        feed={(write, signal) => following.run(() => follow(write, signal))}
        onInput={input.kind === "terminal" ? input.type : undefined}
      />
      {input.kind === "terminal" && (
        <p class="muted small">
          Click the terminal to type into it. <kbd>Ctrl</kbd> <kbd>]</kbd> leaves it.
        </p>
      )}
      {input.kind === "pipe" && <LineInput onLine={input.type} />}
    </Page>
  );
}
