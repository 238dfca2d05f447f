import { bareRipgreps, ripgrepArgs } from "../contenders/bare.ts";
import { commander } from "../contenders/commander.ts";
import type { Glob, Grep } from "../contenders/contender.ts";
import { deskhand } from "../contenders/deskhand.ts";
import { filesystemStdio } from "../contenders/filesystem.ts";
import { expectSame, extract } from "../support/checks.ts";
import { compare } from "../support/compare.ts";
import { run } from "../support/processes.ts";
import { type Scratch, searchTree } from "../support/scratch.ts";

/** Drops the tree's path, and the icon that Desktop Commander puts before it. */
function relative(reply: string, tree: string): string {
  return reply.replace(/^(📄|📁) /gmu, "").replaceAll(`${tree}/`, "");
}

function describe(scratch: Scratch, tree: string, results: Set<string>): string {
  const files = run(scratch, ["rg", "-uu", "--files", tree]).split("\n").length - 1;
  return (
    `The peers' node_modules, ${files} files, in the page cache. ` +
    "Deskhand is called with `includeIgnored`, so it scans as the others do, without its index. " +
    `Each reply must hold exactly the ${results.size} results that rg finds.`
  );
}

export function grep(scratch: Scratch): Promise<void> {
  const literal = "createServer";
  const tree = searchTree(scratch);
  const places = (reply: string) => extract(relative(reply, tree), /^([^\s:]+:\d+)(?::| - )/gm);
  const expected = places(run(scratch, ["rg", ...ripgrepArgs.grep(tree, literal)]));
  return compare<Grep>(scratch, {
    title: `Search for \`${literal}\``,
    note: describe(scratch, tree, expected),
    contenders: [...deskhand, commander, ...bareRipgreps],
    call: (jobs) => jobs.grep(tree, literal),
    check: (reply) => expectSame(places(reply), expected),
  });
}

export function glob(scratch: Scratch): Promise<void> {
  const pattern = "*.d.mts";
  const tree = searchTree(scratch);
  const paths = (reply: string) => extract(relative(reply, tree), /^(\S+\/\S+)$/gm);
  const expected = paths(run(scratch, ["rg", ...ripgrepArgs.glob(tree, pattern)]));
  return compare<Glob>(scratch, {
    title: `Find \`**/${pattern}\``,
    note: describe(scratch, tree, expected),
    // The filesystem server takes seconds here, so mcp-proxy would add only waiting.
    contenders: [...deskhand, filesystemStdio, commander, ...bareRipgreps],
    call: (jobs) => jobs.glob(tree, pattern),
    check: (reply) => expectSame(paths(reply), expected),
  });
}
