export interface DiffLine {
  kind: "text" | "old-name" | "new-name" | "hunk" | "context" | "added" | "removed";
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

function namesFiles(lines: string[], at: number): boolean {
  const startsWith = (step: number, start: string) => lines[at + step]?.startsWith(start) ?? false;
  return startsWith(0, "--- ") && startsWith(1, "+++ ") && startsWith(2, "@@ ");
}

/**
 * Classifies every line of a text that may hold unified diffs, and drops none. A hunk's own counts
 * say where it ends, so a line of prose or of a command that starts with `-` is not a removal.
 */
export function parseDiff(diff: string): DiffLine[] {
  let before = 0;
  let after = 0;
  let beforeEnd = 0;
  let afterEnd = 0;

  function classify(text: string, at: number, all: string[]): DiffLine {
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
    if (hunk) return { kind: "hunk", text };
    if (namesFiles(all, at)) return { kind: "old-name", text };
    return { kind: namesFiles(all, at - 1) ? "new-name" : "text", text };
  }

  return diff.replace(/\n$/, "").split("\n").map(classify);
}
