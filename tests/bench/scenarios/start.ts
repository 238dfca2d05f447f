import { setTimeout as sleep } from "node:timers/promises";
import { commander } from "../contenders/commander.ts";
import type { Contender, Files, Server } from "../contenders/contender.ts";
import { deskhandHttp, deskhandStdio } from "../contenders/deskhand.ts";
import { filesystemHttp, filesystemStdio } from "../contenders/filesystem.ts";
import { expectFile } from "../support/checks.ts";
import { residentMb, withDescendants } from "../support/memory.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, timed } from "../support/samples.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const starts = 3;
const idleMs = 1000;

/** One untimed start, which also fills the page cache and sets up the contender's home. */
async function idleMemory(scratch: Scratch, contender: Contender<Files & Server>) {
  const file = sampleFile(scratch, 4096);
  const server = await contender.start(scratch);
  try {
    expectFile(await server.read(file), file.text);
    await sleep(idleMs);
    const pids = withDescendants(server.pids());
    return { processes: pids.length, mb: pids.reduce((sum, pid) => sum + residentMb(pid), 0) };
  } finally {
    await server.stop();
  }
}

async function startTime(scratch: Scratch, contender: Contender<Server>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < starts) {
    const { ms, value: server } = await timed(() => contender.start(scratch));
    await server.stop();
    samples.push(ms);
  }
  return median(samples);
}

export async function start(scratch: Scratch): Promise<void> {
  const rows: string[][] = [];
  let reference: { ms: number; mb: number } | undefined;
  for (const contender of [
    deskhandHttp,
    deskhandStdio,
    filesystemHttp,
    filesystemStdio,
    commander,
  ]) {
    try {
      const { processes, mb } = await idleMemory(scratch, contender);
      const ms = await startTime(scratch, contender);
      if (contender === deskhandHttp) reference = { ms, mb };
      rows.push([
        contender.name,
        figure(ms),
        ratio(ms, reference?.ms),
        figure(mb),
        ratio(mb, reference?.mb),
        String(processes),
      ]);
    } catch (error) {
      rows.push(failedRow(contender.name, error));
    }
  }
  printTable(
    "Start and idle memory",
    `From launch to the reply to \`initialize\`, median of ${starts}; \`deskhand stdio\` also ` +
      `starts its gateway. RSS is summed over all processes, ${idleMs / 1000} s after one read.`,
    ["Contender", "Start ms", "/ Deskhand HTTP", "Idle RSS MB", "/ Deskhand HTTP", "Processes"],
    rows,
  );
}
