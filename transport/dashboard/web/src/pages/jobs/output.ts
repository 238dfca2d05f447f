import { awaitNews } from "../../api/client";
import type { Answer } from "../../api/operations";
import { isGoing } from "../../components/job-list";
import { fromBase64 } from "../../lib/bytes";

type Part = Answer<"jobs.follow">;
type Read = (offset: number) => Promise<Part>;

/** The gateway's largest part, which may fall short by a character. */
const PART_BYTES = 1 << 20;
const CHARACTER_BYTES = 4;
/** A job may print faster than it can be read. */
const MOST_SKIMMED = 64;
const NEWLINE = 10;

function isFull({ nextOffset, skippedBytes = 0 }: Part, offset: number): boolean {
  return nextOffset - offset - skippedBytes > PART_BYTES - 2 * CHARACTER_BYTES;
}

/**
 * Where the output ends, from a full part on. Asking past the end of a running job would wait, so
 * its parts are read without being shown, each from just inside the one before.
 */
async function endOf(read: Read, full: Part): Promise<number> {
  let part = full;
  for (let count = 0; count < MOST_SKIMMED; count++) {
    if (!isGoing(part)) return (await read(Number.MAX_SAFE_INTEGER)).nextOffset;
    const offset = part.nextOffset - CHARACTER_BYTES;
    part = await read(offset);
    if (!isFull(part, offset)) break;
  }
  return part.nextOffset;
}

/** A job's output from about its last megabyte on. `isCut` marks the part that follows a jump. */
export async function* outputOf(processId: string, signal: AbortSignal) {
  const read: Read = (offset) => awaitNews("jobs.follow", { processId, offset }, signal);
  for (let offset = 0; ; ) {
    let part = await read(offset);
    // Skimming stops at the gap in a spool, so it starts again after one.
    const isBehind = (offset === 0 || part.skippedBytes) && isFull(part, offset);
    const start = isBehind ? (await endOf(read, part)) - PART_BYTES : 0;
    const isCut = start > offset + (part.skippedBytes ?? 0);
    if (isCut) part = await read(start);
    const bytes = fromBase64(part.output);
    // The cut may be inside an escape sequence.
    const lineStart = isCut ? bytes.subarray(0, 4096).indexOf(NEWLINE) + 1 : 0;
    yield { part, bytes: bytes.subarray(lineStart), isCut };
    if (part.last) return;
    offset = part.nextOffset;
  }
}
