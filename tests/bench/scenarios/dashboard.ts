import { setTimeout as sleep } from "node:timers/promises";
import { Dashboard } from "../clients/browser.ts";
import { deskhandHttp, type RunningGateway } from "../contenders/deskhand.ts";
import { expectReply } from "../support/checks.ts";
import { addRecords } from "../support/history.ts";
import { untilIdle } from "../support/processes.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, percentile, timed } from "../support/samples.ts";
import type { Scratch } from "../support/scratch.ts";

const wantedRecords = Number(process.env.BENCH_AUDIT_RECORDS ?? 1_000_000);
const lines = 100;
const runs = 7;
const floodBytes = 200_000_000;
const records = "[aria-label=Records]";
const screen = ".xterm-rows";

interface Setting {
  scratch: Scratch;
  gateway: RunningGateway;
  browser: Dashboard;
}

function row(name: string, samples: number[], goal: string): string[] {
  const figures = [median(samples), percentile(samples, 95)].map(figure);
  return [name, ...figures, String(samples.length), goal];
}

/** Starts a job that prints "ready" and then runs `command`. */
async function startJob({ scratch, gateway }: Setting, command: string): Promise<string> {
  const order = { command: `echo ready; ${command}`, cwd: scratch.project };
  const reply = await gateway.http.call("shell_run_background", order);
  const id = /processId (\S+)/.exec(reply)?.[1];
  expectReply(id !== undefined, "a processId", reply);
  return id ?? "";
}

async function watchJob({ browser }: Setting, processId: string): Promise<void> {
  await browser.load(`jobs/${processId}`, screen);
  await browser.shown(screen, "ready");
}

/** The job stamps each line itself, so the time of asking it to print is not counted. */
async function tail(setting: Setting): Promise<string[][]> {
  const { gateway, browser } = setting;
  const processId = await startJob(
    setting,
    'while read -r n; do echo "$n at $EPOCHREALTIME"; done',
  );
  await watchJob(setting, processId);
  const samples: number[] = [];
  for (let line = 0; line < lines; line++) {
    const showing = browser.shown(screen, `line ${line} at`);
    // Uneven, so that the lines do not keep step with the screen's frames.
    await sleep(40 + (line % 17));
    const input = { processId, input: `line ${line}\n`, waitMs: 0 };
    await gateway.http.call("shell_write_input", input);
    const shownAt = await showing;
    const output = await gateway.http.call("shell_get_output", { processId, offset: -40 });
    samples.push(shownAt - 1000 * Number(/at ([\d.]+)\n\[/.exec(output)?.[1]));
  }
  await gateway.http.call("shell_stop", { processId });
  return [row("A job's line reaches the tail", samples, "50")];
}

async function flood(setting: Setting, tab: "none" | "hung" | "reading"): Promise<number> {
  const { gateway, browser } = setting;
  const command = `read -r _; yes 'a line of a very talkative job' | head -c ${floodBytes}`;
  const processId = await startJob(setting, command);
  if (tab !== "none") await watchJob(setting, processId);
  const thaw = tab === "hung" ? await browser.freeze() : undefined;
  const { ms, value } = await timed(async () => {
    await gateway.http.call("shell_write_input", { processId, input: "\n", waitMs: 0 });
    return gateway.http.call("shell_get_output", { processId, waitFor: "exit", offset: -40 });
  });
  expectReply(value.includes("[exit 0"), "exit code 0", value);
  await thaw?.();
  await browser.leave();
  return ms;
}

async function floods(setting: Setting): Promise<string[][]> {
  const times = { none: [] as number[], hung: [] as number[], reading: [] as number[] };
  for (let round = 0; round < runs; round++) {
    for (const tab of ["none", "hung", "reading"] as const)
      times[tab].push(await flood(setting, tab));
  }
  const beside = (samples: number[]) => ratio(median(samples), median(times.none));
  return [
    row(`A job prints ${floodBytes / 1e6} MB, no tab`, times.none, ""),
    row(`The same, a tab that has stopped reading (${beside(times.hung)})`, times.hung, "1x"),
    row(`The same, a tab that reads (${beside(times.reading)})`, times.reading, ""),
  ];
}

const needle = (round: number) => `needle${round}x`;

/** Makes real calls, the needles first. Resolves to the number of records. */
async function fillAudit({ scratch, gateway, browser }: Setting): Promise<number> {
  for (let round = 0; round < runs; round++) await gateway.shell(`: ${needle(round)}`);
  addRecords(scratch, gateway, wantedRecords);
  const { records: count } = await browser.owner.ask<{ records: number }>("audit.verify");
  for (const pid of gateway.pids()) await untilIdle(pid);
  return count;
}

async function audit(setting: Setting): Promise<string[][]> {
  const { browser } = setting;
  const count = (await fillAudit(setting)).toLocaleString("en-US");
  const times = { home: [] as number[], audit: [] as number[], search: [] as number[] };
  for (let round = 0; round < runs; round++) {
    times.home.push(await browser.load("", "[aria-label^='Calls of']"));
    times.audit.push(await browser.load("audit", records));
    await browser.shown(".chart > div", "");
    const showing = browser.shown(records, needle(round));
    const typedAt = await browser.search(needle(round));
    times.search.push((await showing) - typedAt);
  }
  return [
    row(`Home opens, ${count} records`, times.home, "200"),
    row("Audit opens", times.audit, "200"),
    row("A search finds only one of the oldest records", times.search, "500"),
  ];
}

export async function dashboard(scratch: Scratch): Promise<void> {
  let gateway: RunningGateway | undefined;
  let browser: Dashboard | undefined;
  const rows: string[][] = [];
  try {
    gateway = await deskhandHttp.start(scratch);
    browser = await Dashboard.open(scratch);
    for (const part of [tail, floods, audit])
      rows.push(...(await part({ scratch, gateway, browser })));
  } catch (error) {
    rows.push(failedRow("Dashboard", error));
  }
  await browser?.close();
  await gateway?.stop();
  printTable(
    "The dashboard in Chromium",
    "Each time ends when the text is in the page. Opening is a whole load of the page. A search " +
      "starts at the last key, so it includes the page's wait for a pause in typing.",
    ["What", "p50 ms", "p95 ms", "Samples", "Goal"],
    rows,
  );
}
