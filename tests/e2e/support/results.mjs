// Bulk text results: a body, then any notes as trailing lines in square brackets.
import assert from "node:assert/strict";

/** The default bound on a reply's text, with room for its notes. */
export const REPLY_BOUND = 65536 + 1024;

/** Splits a result into its body `lines` and its `notes`, joined as one string. */
export function parts({ text }) {
  const lines = text.replace(/\n$/, "").split("\n");
  const end = lines.findLastIndex((line) => !/^(\[.*\])?$/.test(line)) + 1;
  return { lines: lines.slice(0, end), notes: lines.slice(end).join("\n") };
}

export const linesOf = (result) => parts(result).lines;

export const notesOf = (result) => parts(result).notes;

export function assertBounded({ text }, bound = REPLY_BOUND) {
  const size = Buffer.byteLength(text);
  assert.ok(size <= bound, `the reply has ${size} bytes`);
}

/** Checks the code of a failure, and that its message names each cause. */
export function assertError(error, code, ...causes) {
  assert.equal(error.code, code, error.message);
  for (const cause of causes) assert.match(error.message, cause);
}

/** `[make(1), ..., make(count)]`. */
export function numbered(count, make) {
  return Array.from({ length: count }, (_, index) => make(index + 1));
}

/** The audit log as `tool outcome` lines. */
export async function outcomes(home) {
  return (await home.audit()).map(({ tool, outcome }) => `${tool} ${outcome}`);
}
