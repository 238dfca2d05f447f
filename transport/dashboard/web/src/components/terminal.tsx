import type { IFunctionIdentifier, Terminal as Xterm } from "@xterm/xterm";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Resolves once the bytes are taken in, so that a fast job cannot fill the tab's memory. */
export type Write = (bytes: Uint8Array) => Promise<void>;

interface Props {
  /** Called once, to write the output until the signal aborts. */
  feed: (write: Write, signal: AbortSignal) => void;
  /** Without it the terminal only shows. */
  onInput?: (keys: string) => void;
}

/** The size of every job's terminal. */
const SIZE = { cols: 120, rows: 40 };

const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  { prefix: ">", final: "q" },
  { final: "t" },
];
const OSC_COLOUR_QUERIES = [4, 10, 11, 12];
const OSC_HYPERLINK = 8;
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** Output is a caller's text: it must not make the owner's terminal type, or offer a link. */
function ignoreQueriesAndLinks({ parser }: Xterm): void {
  const ignore = () => true;
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, ignore);
  for (const code of [...OSC_COLOUR_QUERIES, OSC_HYPERLINK])
    parser.registerOscHandler(code, ignore);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, ignore);
}

/** The frame may be lower than the terminal, whose size is the job's. */
function keepCursorInView(terminal: Xterm, frame: HTMLElement): void {
  let shownRow = 0;
  terminal.onRender(() => {
    const row = terminal.buffer.active.cursorY;
    if (row === shownRow) return;
    shownRow = row;
    frame.scrollTop = ((row + 2) / terminal.rows) * frame.scrollHeight - frame.clientHeight;
  });
}

/** `input.current` takes the keys, while there is one. */
async function open(frame: HTMLElement, input: { current: Props["onInput"] }): Promise<Xterm> {
  // It is in the bundle, but only a page with a terminal pays for running it.
  const xterm = await import("@xterm/xterm");
  const style = getComputedStyle(frame);
  const terminal = new xterm.Terminal({
    ...SIZE,
    convertEol: true,
    scrollback: 10_000,
    fontFamily: style.fontFamily,
    fontSize: 12.5,
    cursorInactiveStyle: "none",
    minimumContrastRatio: 4.5,
    theme: { background: style.backgroundColor, foreground: style.color },
  });
  ignoreQueriesAndLinks(terminal);
  terminal.onData((keys) => {
    if (!FOCUS_REPORTS.includes(keys)) input.current?.(keys);
  });
  terminal.attachCustomKeyEventHandler((event) => {
    const leaves = event.ctrlKey && event.key === "]";
    if (leaves) frame.focus();
    return !leaves && input.current !== undefined;
  });
  terminal.open(frame);
  keepCursorInView(terminal, frame);
  return terminal;
}

export function Terminal({ feed, onInput }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const input = useRef(onInput);
  input.current = onInput;

  useLayoutEffect(() => {
    if (!frame.current) return;
    const leaving = new AbortController();
    const opening = open(frame.current, input);
    opening.then((terminal) =>
      feed((bytes) => new Promise((resolve) => terminal.write(bytes, resolve)), leaving.signal),
    );
    return () => {
      leaving.abort();
      opening.then((terminal) => terminal.dispose());
    };
  }, []);

  return <section class="terminal-frame" aria-label="Output" tabIndex={-1} ref={frame} />;
}
