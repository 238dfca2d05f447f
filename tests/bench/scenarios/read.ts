import { bareBeast } from "../contenders/bare.ts";
import { commander, commanderCaveat } from "../contenders/commander.ts";
import type { Reader } from "../contenders/contender.ts";
import { deskhand } from "../contenders/deskhand.ts";
import { filesystemHttp, filesystemStdio } from "../contenders/filesystem.ts";
import { expectFile } from "../support/checks.ts";
import { compare } from "../support/compare.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

function compareReads(scratch: Scratch, size: string, bytes: number): Promise<void> {
  const file = sampleFile(scratch, bytes);
  return compare<Reader>(scratch, {
    title: `Read ${size}, one caller`,
    note: `Each reply is compared with the file. ${commanderCaveat}`,
    contenders: [...deskhand, filesystemHttp, filesystemStdio, commander, bareBeast(file.path)],
    call: (jobs) => jobs.read(file),
    check: (reply) => expectFile(reply, file.text),
  });
}

export const read = (scratch: Scratch) => compareReads(scratch, "4 KB", 4096);
export const readLarge = (scratch: Scratch) => compareReads(scratch, "1 MB", 1 << 20);
