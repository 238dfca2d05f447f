// Times one call on several contenders, with one caller, and prints the table.

import type { Contender, Running } from "../contenders/contender.ts";
import { deskhandHttp, deskhandStdio } from "../contenders/deskhand.ts";
import { failedRow, figure, printTable, ratio } from "./report.ts";
import { median, percentile, timed } from "./samples.ts";
import type { Scratch } from "./scratch.ts";

export interface Trial<Jobs> {
  contenders: Contender<Jobs>[];
  /** Runs before every call, off the clock. */
  before?(): Promise<void>;
  /** The timed part. */
  call(jobs: Jobs): Promise<string>;
  /** Throws on a wrong reply. Runs after every call, off the clock. */
  check(reply: string, jobs: Jobs): void | Promise<void>;
}

export interface Comparison<Jobs> extends Trial<Jobs> {
  title: string;
  note: string;
}

// Contenders take short turns, so that a noisy moment on the machine is shared among them.
const usualPace = { rounds: 5, turnMs: 300, warmUpMs: 500 };
const maxCallsPerTurn = 5000;
// Slow calls get more time, up to this much, to reach one sample a round.
const maxTotalMs = 4000;

export interface Entry<Jobs> {
  name: string;
  running?: Running<Jobs>;
  samples: number[];
  failure?: string[];
}

export async function compare<Jobs>(scratch: Scratch, comparison: Comparison<Jobs>): Promise<void> {
  print(comparison, await measure(scratch, comparison));
}

/** The timings alone, for a scenario that prints a table of its own. */
export async function measure<Jobs>(
  scratch: Scratch,
  comparison: Trial<Jobs>,
  { rounds, turnMs, warmUpMs } = usualPace,
): Promise<Entry<Jobs>[]> {
  const entries: Entry<Jobs>[] = [];
  for (const { name, start } of comparison.contenders) {
    try {
      entries.push({ name, samples: [], running: await start(scratch) });
    } catch (error) {
      entries.push({ name, samples: [], failure: failedRow(name, error) });
    }
  }
  for (const entry of entries) await takeTurn(comparison, entry, warmUpMs);
  for (let round = 0; round < rounds; round++) {
    for (const entry of entries) {
      if (entry.samples.reduce((sum, ms) => sum + ms, 0) > maxTotalMs) continue;
      entry.samples.push(...(await takeTurn(comparison, entry, turnMs)));
    }
  }
  for (const entry of [...entries].reverse()) await entry.running?.stop();
  return entries;
}

async function takeTurn<Jobs>(comparison: Trial<Jobs>, entry: Entry<Jobs>, forMs: number) {
  const { running } = entry;
  const samples: number[] = [];
  if (!running || entry.failure) return samples;
  const deadline = performance.now() + forMs;
  try {
    do {
      await comparison.before?.();
      const { ms, value } = await timed(() => comparison.call(running));
      await comparison.check(value, running);
      samples.push(ms);
    } while (performance.now() < deadline && samples.length < maxCallsPerTurn);
  } catch (error) {
    entry.failure = failedRow(entry.name, error);
  }
  return samples;
}

function print<Jobs>({ title, note }: Comparison<Jobs>, entries: Entry<Jobs>[]): void {
  const references = [deskhandHttp, deskhandStdio].map(({ name }) =>
    median(entries.find((entry) => entry.name === name && !entry.failure)?.samples ?? []),
  );
  const row = ({ name, samples }: Entry<Jobs>) => [
    name,
    figure(median(samples)),
    samples.length >= 100 ? figure(percentile(samples, 99)) : "",
    String(samples.length),
    ...references.map((reference) => ratio(median(samples), reference)),
  ];
  printTable(
    title,
    note,
    ["Contender", "p50 ms", "p99 ms", "Calls", "p50 / Deskhand HTTP", "p50 / Deskhand stdio"],
    entries.map((entry) => entry.failure ?? row(entry)),
  );
}
