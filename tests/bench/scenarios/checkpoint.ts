// What the checkpoint for undo adds to a command in a large project.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { toolCall } from "../clients/mcp.ts";
import { deskhandHttp } from "../contenders/deskhand.ts";
import { expectReply, expectSame } from "../support/checks.ts";
import { peerModules } from "../support/paths.ts";
import { run, untilIdle } from "../support/processes.ts";
import { failedRow, figure, printTable } from "../support/report.ts";
import { median, timed } from "../support/samples.ts";
import type { Scratch } from "../support/scratch.ts";
import { copyInto, listFiles } from "../support/trees.ts";

const cases = [
  { name: "Changes nothing", changed: 0, calls: 300 },
  { name: "Changes 1 file", changed: 1, calls: 100 },
  { name: "Changes 100 files", changed: 100, calls: 20 },
];
const mostChanged = 100;

export async function checkpoint(scratch: Scratch): Promise<void> {
  const project = copyInto(scratch, "large-project", [[peerModules, "packages"]]);
  const all = listFiles(scratch, project, "--files");
  run(scratch, ["git", "init", "--quiet", project]);
  const sources = all.filter((name) => /^[\w@./-]+\.js$/.test(name));
  const stride = Math.floor(sources.length / mostChanged);
  const chosen = sources.filter((_, at) => at % stride === 0).slice(0, mostChanged);
  // The home folder is never a project, so the same command leaves no checkpoint there.
  for (const name of chosen) cpSync(join(project, name), join(scratch.home, name));

  const gateway = await deskhandHttp.start(scratch);
  let marks = 0;
  /** Appends a new mark to `names` with shell builtins, and checks the reply and the files. */
  const append = async (cwd: string, names: string[]) => {
    const mark = `bench-mark-${++marks}-end`;
    const command = `for name in ${names.join(" ")}; do echo "// ${mark}" >> $name; done; echo hi`;
    const { ms, value } = await timed(() =>
      gateway.http.request(toolCall("bash", { command, cwd })),
    );
    const reply = JSON.stringify(value);
    const meta = value._meta?.deskhand;
    expectReply(meta?.exitCode === 0, "exit code 0", reply);
    if (cwd === project) expectReply(!reply.includes("Undo does not cover"), "full cover", reply);
    const isRecorded = cwd === project && names.length > 0;
    expectReply(
      isRecorded === Boolean(meta?.changed),
      isRecorded ? "changes" : "no changes",
      reply,
    );
    if (names.length > 0) {
      const paths = chosen.map((name) => join(cwd, name));
      const marked = new Set(
        run(scratch, ["rg", "-lF", mark, ...paths])
          .trim()
          .split("\n"),
      );
      expectSame(marked, new Set(paths.slice(0, names.length)));
      if (isRecorded) expectSame(new Set(meta?.changed), marked);
    }
    return ms;
  };

  const rows: string[][] = [];
  const row = (name: string, inside: number[], outside: number[]) => {
    const [covered, plain] = [median(inside), median(outside)];
    rows.push([name, figure(covered), figure(plain), figure(covered - plain), `${inside.length}`]);
  };
  try {
    const outsideFirst = await append(scratch.home, []);
    row("First command", [await append(project, [])], [outsideFirst]);
    await untilIdle(gateway.pids()[0] ?? 0);
    run(scratch, ["sync", "--file-system", project]);
    for (const { name, changed, calls } of cases) {
      const inside: number[] = [];
      const outside: number[] = [];
      while (inside.length < calls) {
        inside.push(await append(project, chosen.slice(0, changed)));
        outside.push(await append(scratch.home, chosen.slice(0, changed)));
      }
      row(name, inside, outside);
    }
  } catch (error) {
    rows.push(failedRow("checkpoint", error));
  }
  await gateway.stop();
  printTable(
    "A command's checkpoint",
    `A copy of the peers' node_modules as a new git repository, ${all.length} untracked files. The same ` +
      "command, over HTTP, runs in turn there and in the home folder, which is no project. The first " +
      "waits while the project is copied. Each reply must list just the files in which rg finds the change.",
    ["Command", "In the project, p50 ms", "In no project, p50 ms", "Added ms", "Calls"],
    rows,
  );
}
