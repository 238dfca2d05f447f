import { useMemo } from "preact/hooks";
import { parseDiff } from "../lib/diff";
import { visible } from "../lib/text";

/** Shows a text whole, with the hunks of any unified diffs in it coloured and numbered. */
export function DiffView({ text }: { text: string }) {
  const lines = useMemo(
    () =>
      parseDiff(visible(text)).map((line, index) => (
        <div key={index} data-kind={line.kind}>
          <span class="numbers" data-before={line.before} data-after={line.after} />
          <span>{line.text || "\n"}</span>
        </div>
      )),
    [text],
  );
  return <div class="diff">{lines}</div>;
}
