import { readFileSync, rmSync } from "node:fs";
import { commander, commanderCaveat } from "../contenders/commander.ts";
import type { Files } from "../contenders/contender.ts";
import { deskhand } from "../contenders/deskhand.ts";
import { filesystemHttp, filesystemStdio } from "../contenders/filesystem.ts";
import { expectReply } from "../support/checks.ts";
import { compare } from "../support/compare.ts";
import { type Scratch, sourceText, writeProjectFile } from "../support/scratch.ts";

export async function edit(scratch: Scratch): Promise<void> {
  const marker = (revision: number) => `const revision = ${revision};`;
  const [above, below] = [sourceText("above", 2048), sourceText("below", 2048)];
  const text = (revision: number) => `${above}${marker(revision)}\n${below}`;
  let revision = 0;
  const path = writeProjectFile(scratch, "src/edited.ts", text(revision));

  await compare<Files>(scratch, {
    title: "Edit one line of a 4 KB file",
    note: `The file on disk is checked after each edit. ${commanderCaveat}`,
    contenders: [...deskhand, filesystemHttp, filesystemStdio, commander],
    call: (jobs) => jobs.edit(path, marker(revision), marker(revision + 1)),
    check(reply) {
      expectReply(readFileSync(path, "utf8") === text(revision + 1), "an edited file", reply);
      revision++;
    },
  });
  rmSync(path);
}
