import { bareBash } from "../contenders/bare.ts";
import { commander, commanderCaveat } from "../contenders/commander.ts";
import type { Shell } from "../contenders/contender.ts";
import { deskhand } from "../contenders/deskhand.ts";
import { expectReply } from "../support/checks.ts";
import { compare } from "../support/compare.ts";
import type { Scratch } from "../support/scratch.ts";

export function shell(scratch: Scratch): Promise<void> {
  return compare<Shell>(scratch, {
    title: "Run `echo hi`",
    note: `Only Deskhand runs it in a sandbox. ${commanderCaveat}`,
    contenders: [...deskhand, commander, bareBash],
    call: (jobs) => jobs.shell("echo hi"),
    check: (reply) => expectReply(/^hi$/m.test(reply), 'the line "hi"', reply),
  });
}
