import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf, toolCall } from "../clients/mcp.ts";
import { bareBash } from "../contenders/bare.ts";
import { deskhandHttp, type RunningGateway } from "../contenders/deskhand.ts";
import { expectFile, expectReply } from "../support/checks.ts";
import { residentMb } from "../support/memory.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, percentile, timed } from "../support/samples.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const bytes = 200_000_000;
// 50 bytes with its newline, so the output ends on a whole line.
const line = "one line of output from a very talkative command.";
const command = `echo first; yes '${line}' | head -c ${bytes}; echo last`;
const printedBytes = bytes + "first\nlast\n".length;
const runs = 5;
const maxReadsPerRun = 60_000;

/** Collects the times of a command, and what a second caller saw while it ran. */
class Watcher {
  readonly commandMs: number[] = [];
  readonly readMs: number[] = [];
  growthMb = 0;
  private readonly startMb: number;

  constructor(
    private readonly pid: number,
    private readonly timedRead: () => Promise<number>,
  ) {
    this.startMb = residentMb(pid);
  }

  async watch(work: () => Promise<unknown>): Promise<void> {
    let running = true;
    const reading = async () => {
      for (let reads = 0; running && reads < maxReadsPerRun; reads++) {
        this.readMs.push(await this.timedRead());
        this.growthMb = Math.max(this.growthMb, residentMb(this.pid) - this.startMb);
        // Without a pause the reader would take a core from the command.
        await sleep(1);
      }
    };
    const working = timed(work).finally(() => {
      running = false;
    });
    const [{ ms }] = await Promise.all([working, reading()]);
    this.commandMs.push(ms);
  }
}

async function measure(scratch: Scratch, gateway: RunningGateway): Promise<string[][]> {
  const file = sampleFile(scratch, 4096);
  const output = join(scratch.home, "flood.out");
  const bash = await bareBash.start(scratch);
  const caller = await gateway.connect().initialize();
  const timedRead = async () => {
    const { ms, value } = await timed(() => gateway.read(file));
    expectFile(value, file.text);
    return ms;
  };
  const throughGateway = async () => {
    const result = await caller.request(toolCall("bash", { command, cwd: scratch.project }));
    const reply = textOf(result);
    const right = result._meta?.deskhand?.exitCode === 0 && /^first$.*^last$/ms.test(reply);
    expectReply(right, "exit code 0 with the first and the last line", reply);
  };

  try {
    // The first calls start the sandbox and the workers, which is not the flood's doing.
    await gateway.shell("true");
    for (let reads = 0; reads < 200; reads++) await timedRead();
    const [pid = 0] = gateway.pids();
    const piped = new Watcher(pid, timedRead);
    const redirected = new Watcher(pid, timedRead);
    for (let round = 0; round < runs; round++) {
      await redirected.watch(() => bash.shell(`{ ${command}; } >'${output}'`));
      if (statSync(output).size !== printedBytes) throw new Error("the redirected output is short");
      rmSync(output);
      await piped.watch(throughGateway);
    }
    const cells = ({ commandMs, readMs }: Watcher) => [
      figure(median(commandMs)),
      ratio(median(commandMs), median(redirected.commandMs)),
      figure(median(readMs)),
      figure(percentile(readMs, 99)),
      String(readMs.length),
    ];
    return [
      [deskhandHttp.name, ...cells(piped), piped.growthMb.toFixed(1)],
      ["bash -c, redirected to a file", ...cells(redirected)],
    ];
  } finally {
    caller.close();
    await bash.stop();
  }
}

export async function flood(scratch: Scratch): Promise<void> {
  let gateway: RunningGateway | undefined;
  let rows: string[][];
  try {
    gateway = await deskhandHttp.start(scratch);
    rows = await measure(scratch, gateway);
  } catch (error) {
    rows = [failedRow(deskhandHttp.name, error)];
  }
  await gateway?.stop();
  printTable(
    `A command that prints ${bytes / 1e6} MB`,
    `\`yes | head\`, median of ${runs}. In both rows another caller reads 4 KB from Deskhand ` +
      "about once a millisecond meanwhile. Growth is the gateway's peak RSS over its RSS before.",
    ["Contender", "ms", "/ redirected", "Read p50 ms", "Read p99 ms", "Reads", "RSS growth MB"],
    rows,
  );
}
