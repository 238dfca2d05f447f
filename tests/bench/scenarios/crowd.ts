// Memory and the time of a read, while the gateway holds many conversations and running jobs.

import { textOf, toolCall } from "../clients/mcp.ts";
import {
  type RunningGateway,
  stopAtOnce,
  stopWithJobs,
  withGateway,
  withOwnState,
} from "../contenders/deskhand.ts";
import { expectFile, expectReply } from "../support/checks.ts";
import {
  commandLine,
  privateMb,
  proportionalMb,
  residentMb,
  withDescendants,
} from "../support/memory.ts";
import { onAbort, untilIdle } from "../support/processes.ts";
import { failedRow, figure, printTable } from "../support/report.ts";
import { median, percentile, sum, timed } from "../support/samples.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const conversations = 10_000;
const jobs = 200;
const reads = 10_000;
// Finite, in case the benchmark is killed before it can stop them.
const program = "sleep 900";

async function measure(scratch: Scratch, gateway: RunningGateway): Promise<string[][]> {
  const file = sampleFile(scratch, 4096);
  const [pid = 0] = gateway.pids();
  const callAs = async (conversation: number, tool: string, input: object) =>
    textOf(await gateway.http.request(toolCall(tool, input, `chat-${conversation}`)));
  const readAmong = async (count: number) => {
    const samples: number[] = [];
    for (let turn = 0; turn < reads; turn++) {
      const { ms, value } = await timed(() => callAs(turn % count, "read", { path: file.path }));
      expectFile(value, file.text);
      samples.push(ms);
    }
    return samples;
  };
  const isProgram = (process: number) => commandLine(process).join(" ") === program;
  const row = async (name: string, count: number, running: number) => {
    await untilIdle(pid);
    const samples = await readAmong(count);
    const below = withDescendants([pid]).slice(1);
    const programs = below.filter(isProgram).length;
    if (programs !== running) throw new Error(`${programs} jobs are running, not ${running}`);
    const keepers = below.filter((process) => !isProgram(process));
    const times = [median(samples), percentile(samples, 99)];
    const memory = [residentMb(pid), privateMb(pid), sum(keepers.map(proportionalMb))];
    return [name, ...[...times, ...memory].map(figure), String(keepers.length)];
  };

  const rows = [await row("One conversation", 1, 0)];
  await readAmong(conversations);
  rows.push(await row(`${figure(conversations)} conversations`, conversations, 0));
  for (let job = 0; job < jobs; job++) {
    const order = { command: `echo ready; exec ${program}`, cwd: scratch.project };
    const processId = /processId (\S+)/.exec(await callAs(job, "shell_run_background", order))?.[1];
    const output = await callAs(job, "shell_get_output", { processId, pattern: "ready" });
    expectReply(output.startsWith("ready\n"), "a running job", output);
  }
  rows.push(await row(`The same, and ${jobs} running jobs`, conversations, jobs));
  return rows;
}

export async function crowd(shared: Scratch): Promise<void> {
  const scratch = withOwnState(shared);
  const rows = await withGateway(scratch, async (gateway) => {
    // Jobs outlive a gateway that is only signalled.
    const withdraw = onAbort(() => stopAtOnce(scratch));
    try {
      return await measure(scratch, gateway);
    } finally {
      withdraw();
      await stopWithJobs(scratch);
    }
  }).catch((error) => [failedRow("crowd", error)]);
  printTable(
    "Many conversations and jobs",
    `In each row one caller reads 4 KB ${figure(reads)} times over HTTP, as each conversation in turn. ` +
      "Memory is taken after that; RSS includes mapped pages of the database. " +
      "The keepers are all processes below the gateway but the jobs' " +
      "own programs; PSS counts the pages that they share once.",
    [
      "Held",
      "Read p50 ms",
      "Read p99 ms",
      "Gateway RSS MB",
      "Of it private",
      "Keepers' PSS MB",
      "Keepers",
    ],
    rows,
  );
}
