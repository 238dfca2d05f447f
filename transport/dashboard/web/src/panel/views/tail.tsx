import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isGoing } from "../../components/job-list";
import { ErrorNotice } from "../../components/notice";
import { delay } from "../../lib/delay";
import { visible } from "../../lib/text";
import { callTool } from "../tools";

const SHOWN_BYTES = 8192;
/** Within what hosts allow a call. */
const WAIT_MS = 25_000;
/** Each read lands in the audit. */
const GAP_MS = 500;
const RETRY_MS = 2000;
const MOST_FAILURES = 5;

/** The job's status, and what it changed, which the row and the changes panel tell. */
const STATUS_LINE = /(^|\n)\[.*\](\n\[(Changed|Undo does not).*\])?\n?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds colours and cursor moves
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A terminal would add 300 KB to the panel, so progress bars keep only their last state. */
function plain(output: string): string {
  const lines = output.replace(STATUS_LINE, "").replace(ESCAPES, "").split("\n");
  return visible(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}

/** The end is read anew each time, as a terminal job's output is a screen and not a stream. */
async function follow(processId: string, show: (text: string) => void, signal: AbortSignal) {
  while (!signal.aborted) {
    const end = await callTool("shell_get_output", { processId, offset: -SHOWN_BYTES });
    show(plain(end.text));
    if (!isGoing(end)) return;
    const offset = end.nextOffset;
    for (let isQuiet = true; isQuiet; ) {
      await delay(GAP_MS);
      if (signal.aborted) return;
      if (document.hidden) continue;
      const wait = { processId, offset, waitMs: WAIT_MS, maxBytes: 4 };
      const news = await callTool("shell_get_output", wait);
      isQuiet = isGoing(news) && news.nextOffset === offset;
    }
  }
}

export function Tail({ processId, onEnd }: { processId: string; onEnd?: () => void }) {
  const [text, setText] = useState<string>();
  const [error, setError] = useState<Error>();
  const ended = useRef(onEnd);
  ended.current = onEnd;

  useLayoutEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let failures = 0;
    function show(output: string) {
      failures = 0;
      setError(undefined);
      setText(output);
    }
    function start() {
      follow(processId, show, signal).then(
        () => signal.aborted || ended.current?.(),
        (failure: Error) => {
          setError(failure);
          // The gateway may only be restarting.
          if (++failures < MOST_FAILURES) setTimeout(start, RETRY_MS);
        },
      );
    }
    start();
    return () => leaving.abort();
  }, [processId]);

  return (
    <>
      <ErrorNotice error={error} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it */}
      <section class="tail" aria-label={`Output of ${processId}`} tabIndex={0}>
        <pre>{text === "" ? "No output" : text}</pre>
      </section>
    </>
  );
}
