import { bareGit } from "../contenders/bare.ts";
import type { Git } from "../contenders/contender.ts";
import { deskhand } from "../contenders/deskhand.ts";
import { expectSame, extract } from "../support/checks.ts";
import { compare } from "../support/compare.ts";
import { run } from "../support/processes.ts";
import { changedFiles, projectFiles, type Scratch } from "../support/scratch.ts";

const contenders = [...deskhand, bareGit];
const repository = `A repository of ${projectFiles} files, ${changedFiles} of them modified.`;

export async function git(scratch: Scratch): Promise<void> {
  const paths = (text: string) => extract(text, /(src\/[\w/]+\.ts)/g);
  const modified = paths(run(scratch, ["git", "status", "--short"]));
  await compare<Git>(scratch, {
    title: "git status",
    note: `${repository} Each reply must name exactly those.`,
    contenders,
    call: (jobs) => jobs.gitStatus(),
    check: (reply) => expectSame(paths(reply), modified),
  });

  const changes = (text: string) => extract(text, /^([-+].*)$/gm);
  const changed = changes(run(scratch, ["git", "diff"]));
  await compare<Git>(scratch, {
    title: "git diff",
    note: `${repository} Each reply must hold exactly git's changed lines.`,
    contenders,
    call: (jobs) => jobs.gitDiff(),
    check: (reply) => expectSame(changes(reply), changed),
  });
}
