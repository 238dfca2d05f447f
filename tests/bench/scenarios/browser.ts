// Opening a local page, reading it and clicking on it.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Browsing, deskhandBrowser, playwright } from "../contenders/browsers.ts";
import type { Running } from "../contenders/contender.ts";
import { expectReply } from "../support/checks.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, timed } from "../support/samples.ts";
import type { Scratch } from "../support/scratch.ts";

const contenders = [
  deskhandBrowser,
  playwright("Playwright MCP"),
  playwright("Playwright MCP, no settling", "--timeout-settle", "0"),
];

const pages = [
  { title: "a small page", rows: 10, rounds: 15 },
  { title: "a large page", rows: 5000, rounds: 3 },
];

const steps = ["open", "snapshot", "click"] as const;

interface Sample {
  ms: number;
  replyBytes: number;
  /** With the file that the reply points to. */
  allBytes: number;
}

type Round = Record<(typeof steps)[number], Sample>;

function html(rows: number): string {
  const row = (_: unknown, n: number) =>
    `<tr><td><a href="/orders/${n}">Order ${n}</a><td>Customer ${n}<td>${n * 7} EUR`;
  return `<!doctype html><title>Orders</title>
    <nav><a href="/">Home</a> <a href="/orders">Orders</a> <a href="/help">Help</a></nav>
    <h1>Orders</h1><p><label>Customer <input></label>
    <label>State <select><option>Open<option>Shipped</select></label>
    <button onclick="note.textContent = 'Filter applied'">Apply</button><p id="note">No filter</p>
    <table><tr><th>Order<th>Customer<th>Total${Array.from({ length: rows }, row).join("")}</table>`;
}

async function round(jobs: Browsing, url: string): Promise<Round> {
  let seen = "";
  const step = async (call: () => Promise<string>, expected: string): Promise<Sample> => {
    const { ms, value } = await timed(call);
    seen = value + jobs.attachment(value);
    expectReply(seen.includes(expected), expected, seen);
    return { ms, replyBytes: Buffer.byteLength(value), allBytes: Buffer.byteLength(seen) };
  };
  const open = await step(() => jobs.open(url), "No filter");
  const snapshot = await step(() => jobs.snapshot(), "Customer 9");
  const reference = jobs.button("Apply").exec(seen)?.[1] ?? "";
  return { open, snapshot, click: await step(() => jobs.click(reference), "Filter applied") };
}

interface Entry {
  name: string;
  running?: Running<Browsing>;
  rounds: Round[];
  failure?: string[];
}

function print(title: string, note: string, entries: Entry[]): void {
  const medians = ({ rounds }: Entry, chosen: readonly (keyof Round)[]) =>
    (["ms", "replyBytes", "allBytes"] as const).map((key) =>
      median(rounds.map((each) => chosen.reduce((sum, step) => sum + each[step][key], 0))),
    );
  const rows = [...steps.map((step) => [step]), steps].flatMap((chosen) => {
    const [own = []] = entries.map((entry) => medians(entry, chosen));
    return entries.map(
      (entry) =>
        entry.failure ?? [
          `${chosen.length > 1 ? "all three" : chosen[0]}: ${entry.name}`,
          ...medians(entry, chosen).flatMap((value, at) => [figure(value), ratio(value, own[at])]),
        ],
    );
  });
  const figures = ["p50 ms", "Reply bytes", "With its file"];
  printTable(title, note, ["Step", ...figures.flatMap((name) => [name, "/ Deskhand"])], rows);
}

export async function browser(scratch: Scratch): Promise<void> {
  const site = createServer(({ url = "" }, response) => {
    const rows = Number(url.slice(1));
    if (!rows) return void response.writeHead(204).end();
    response.setHeader("Content-Type", "text/html").end(html(rows));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;

  const entries: Entry[] = [];
  for (const { name, start } of contenders) {
    try {
      entries.push({ name, rounds: [], running: await start(scratch) });
    } catch (error) {
      entries.push({ name, rounds: [], failure: failedRow(name, error) });
    }
  }
  for (const { title, rows, rounds } of pages) {
    // Contenders take turns. The first round only warms up, and starts Chromium.
    for (let number = 0; number <= rounds; number++) {
      for (const entry of entries) {
        if (!entry.running || entry.failure) continue;
        try {
          entry.rounds.push(await round(entry.running, `${origin}/${rows}`));
          if (number === 0) entry.rounds = [];
        } catch (error) {
          entry.failure = failedRow(entry.name, error);
        }
      }
    }
    const note =
      `A form and a table of ${figure(rows)} rows, ${rounds} rounds. Playwright answers open and ` +
      "click with the name of a file that holds the page, and by default waits 500 ms after a " +
      "click. Deskhand cuts an outline at 16 KiB, and gives the rest by offset or query.";
    print(`Browser, ${title}`, note, entries);
  }
  for (const entry of entries) await entry.running?.stop();
  site.close();
}
