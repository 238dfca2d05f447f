export interface DiffLine {
  kind: "text" | "hunk" | "context" | "added" | "removed";
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/**
 * Classifies every line of a text that may hold unified diffs, and drops none. A hunk's own counts
 * say where it ends, so a line of prose or of a command that starts with `-` is not a removal.
 */
export function parseDiff(diff: string): DiffLine[] {
  let before = 0;
  let after = 0;
  let beforeEnd = 0;
  let afterEnd = 0;

  function classify(text: string): DiffLine {
    const hasBefore = before < beforeEnd;
    const hasAfter = after < afterEnd;
    if (hasBefore && text.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (hasAfter && text.startsWith("+")) return { kind: "added", text, after: after++ };
    if (hasBefore && hasAfter && text.startsWith(" ")) {
      return { kind: "context", text, before: before++, after: after++ };
    }
    if (text.startsWith("\\ No newline")) return { kind: "hunk", text };
    const hunk = HUNK.exec(text);
    before = Number(hunk?.[1] ?? 0);
    after = Number(hunk?.[3] ?? 0);
    beforeEnd = hunk ? before + Number(hunk[2] ?? 1) : 0;
    afterEnd = hunk ? after + Number(hunk[4] ?? 1) : 0;
    return { kind: hunk ? "hunk" : "text", text };
  }

  return diff.replace(/\n$/, "").split("\n").map(classify);
}
