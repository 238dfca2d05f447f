import { type LoadResult, runLoad } from "../clients/wrk.ts";
import { bareBeast } from "../contenders/bare.ts";
import type { Contender, OverHttp } from "../contenders/contender.ts";
import { deskhandHttp } from "../contenders/deskhand.ts";
import { filesystemHttp } from "../contenders/filesystem.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const bytes = 4096;
const callers = 32;
const seconds = 4;
// Node needs this long to compile its hot paths.
const warmUpSeconds = 3;

async function measure(scratch: Scratch, contender: Contender<OverHttp>): Promise<LoadResult> {
  const file = sampleFile(scratch, bytes);
  const lastLine = file.text.trimEnd().split("\n").at(-1);
  const server = await contender.start(scratch);
  const request = server.readRequest(file.path);
  const load = { callers, request, expected: JSON.stringify(lastLine).slice(1, -1) };
  try {
    runLoad(scratch, server.http, { ...load, seconds: warmUpSeconds });
    return runLoad(scratch, server.http, { ...load, seconds });
  } finally {
    await server.stop();
  }
}

export async function load(scratch: Scratch): Promise<void> {
  const rows: string[][] = [];
  let deskhandRate: number | undefined;
  for (const contender of [
    deskhandHttp,
    filesystemHttp,
    bareBeast(sampleFile(scratch, bytes).path),
  ]) {
    try {
      const result = await measure(scratch, contender);
      const rate = result.calls / result.seconds;
      if (contender === deskhandHttp) deskhandRate = rate;
      rows.push([
        contender.name,
        ...[rate, result.p50Ms, result.p99Ms].map(figure),
        `${Math.round((100 * result.cpuSeconds) / result.seconds)}%`,
        deskhandRate ? ratio(deskhandRate, rate) : "",
      ]);
    } catch (error) {
      rows.push(failedRow(contender.name, error));
    }
  }
  printTable(
    `Read 4 KB over HTTP, ${callers} callers`,
    `wrk on ${callers} connections of one MCP session, for ${seconds} s. Each reply must carry ` +
      "an awaited id and the file's last line. wrk shares the cores with the server, and is " +
      "the bottleneck only if it nears 100% of one.",
    ["Contender", "Calls/s", "p50 ms", "p99 ms", "wrk CPU", "Deskhand's calls/s / these"],
    rows,
  );
}
