import { setTimeout as sleep } from "node:timers/promises";
import { commander } from "../contenders/commander.ts";
import type { Contender, Files, Server } from "../contenders/contender.ts";
import { deskhandHttp, deskhandStdio } from "../contenders/deskhand.ts";
import { filesystemHttp, filesystemStdio } from "../contenders/filesystem.ts";
import { expectFile } from "../support/checks.ts";
import { contextSwitches, residentMb, withDescendants } from "../support/memory.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, sum, timed } from "../support/samples.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const starts = 3;
// Long enough for the read's record to be committed, which is work and not idling.
const settleMs = 2000;
const watchMs = 3000;

/** One untimed start, which also fills the page cache and sets up the contender's home. */
async function idle(scratch: Scratch, contender: Contender<Files & Server>) {
  const file = sampleFile(scratch, 4096);
  const server = await contender.start(scratch);
  try {
    expectFile(await server.read(file), file.text);
    // Asking for these may wake the server.
    const roots = server.pids();
    await sleep(settleMs);
    const pids = withDescendants(roots);
    const mb = sum(pids.map(residentMb));
    const before = sum(pids.map(contextSwitches));
    await sleep(watchMs);
    return { processes: pids.length, mb, wakeUps: sum(pids.map(contextSwitches)) - before };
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
      const { processes, mb, wakeUps } = await idle(scratch, contender);
      const ms = await startTime(scratch, contender);
      if (contender === deskhandHttp) reference = { ms, mb };
      rows.push([
        contender.name,
        figure(ms),
        ratio(ms, reference?.ms),
        figure(mb),
        ratio(mb, reference?.mb),
        String(processes),
        String(wakeUps),
      ]);
    } catch (error) {
      rows.push(failedRow(contender.name, error));
    }
  }
  printTable(
    "Start and idling",
    `From launch to the reply to \`initialize\`, median of ${starts}; \`deskhand stdio\` also ` +
      `starts its gateway. RSS is summed over all processes, ${settleMs / 1000} s after one read. ` +
      `Wake-ups are the context switches of all their threads in the next ${watchMs / 1000} s.`,
    [
      "Contender",
      "Start ms",
      "/ Deskhand HTTP",
      "Idle RSS MB",
      "/ Deskhand HTTP",
      "Processes",
      "Wake-ups",
    ],
    rows,
  );
}
