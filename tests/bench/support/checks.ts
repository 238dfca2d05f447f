// Checks on replies. They accept each contender's own framing, but no missing or extra result.

export function expectReply(right: boolean, what: string, reply: string): void {
  if (!right) throw new Error(`expected ${what}, got ${JSON.stringify(reply.slice(0, 300))}`);
}

/** The reply holds the whole of `text`, with or without line numbers. */
export function expectFile(reply: string, text: string): void {
  expectReply(reply.replace(/^ *\d+\t/gm, "").includes(text.trimEnd()), "the whole file", reply);
}

/** The first group of every match of `pattern`. */
export function extract(text: string, pattern: RegExp): Set<string> {
  return new Set(Array.from(text.matchAll(pattern), (match) => match[1] ?? ""));
}

export function expectSame(found: Set<string>, expected: Set<string>): void {
  if (expected.size === 0) throw new Error("the reference program found nothing to compare with");
  const missing = [...expected].filter((item) => !found.has(item));
  const extra = [...found].filter((item) => !expected.has(item));
  if (missing.length + extra.length > 0) {
    const some = (items: string[]) => `${items.length} (${items.slice(0, 3).join(", ")})`;
    throw new Error(`of ${expected.size} results, missing ${some(missing)}, extra ${some(extra)}`);
  }
}
