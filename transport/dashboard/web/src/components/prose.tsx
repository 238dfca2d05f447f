import { visible } from "../lib/text";

/** The gateway's own advice is Markdown: this keeps its code spans, and the words of links. */
export function Prose({ text }: { text: string }) {
  const parts = visible(text.replace(/\[(.*?)\]\(.*?\)/g, "$1")).split("`");
  return (
    <span>
      {parts.map((part, place) => (place % 2 === 1 ? <code key={place}>{part}</code> : part))}
    </span>
  );
}
