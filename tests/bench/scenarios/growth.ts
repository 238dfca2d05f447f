// The same work at a usual size and at ten times that, to find what grows faster than the work.

import { readFileSync, rmSync } from "node:fs";
import { ripgrepArgs } from "../contenders/bare.ts";
import {
  deskhandHttp,
  type RunningGateway,
  withGateway,
  withOwnState,
} from "../contenders/deskhand.ts";
import { expectFile, expectReply, expectSame, extract } from "../support/checks.ts";
import { addJobs, addRecords } from "../support/history.ts";
import { peakMb, residentMb } from "../support/memory.ts";
import { run, untilIdle } from "../support/processes.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, timed } from "../support/samples.ts";
import { type Scratch, sampleFile, sourceText, writeProjectFile } from "../support/scratch.ts";
import { listFiles, mediumTree, smallTree } from "../support/trees.ts";

const calls = 5;
// A ratio of less memory than this would be one of noise.
const leastMb = 0.5;

interface Step {
  call(gateway: RunningGateway): Promise<string>;
  check(reply: string): void;
}

interface Cost {
  ms: number;
  mb: number;
}

/** Measures its steps at `scale` times the usual size. */
type Subject = (
  scratch: Scratch,
  scale: number,
) => Promise<{ size: string; costs: Record<string, Cost> }>;

/** On a new gateway, whose peak memory is then this step's alone. */
function costOf(scratch: Scratch, step: Step, count = calls): Promise<Cost & { firstMs: number }> {
  return withGateway(scratch, async (gateway) => {
    const [pid = 0] = gateway.pids();
    const before = residentMb(pid);
    const samples: number[] = [];
    while (samples.length < count) {
      const { ms, value } = await timed(() => step.call(gateway));
      step.check(value);
      // The first call may start work in the background, such as indexing.
      if (samples.push(ms) === 1) await untilIdle(pid);
    }
    return { ms: median(samples), firstMs: samples[0] ?? Number.NaN, mb: peakMb(pid) - before };
  });
}

/** `step` shows, off the clock, that the gateway has found its history. */
async function startUp(scratch: Scratch, step: Step): Promise<Cost> {
  const costs: Cost[] = [];
  while (costs.length < calls) {
    const { ms, value: gateway } = await timed(() => deskhandHttp.start(scratch));
    try {
      costs.push({ ms, mb: peakMb(gateway.pids()[0] ?? 0) });
      step.check(await step.call(gateway));
    } finally {
      await gateway.stop();
    }
  }
  return { ms: median(costs.map(({ ms }) => ms)), mb: median(costs.map(({ mb }) => mb)) };
}

const file: Subject = async (scratch, scale) => {
  const sample = sampleFile(scratch, scale * 400 * 1024);
  const read = await costOf(scratch, {
    call: (gateway) => gateway.read(sample),
    check: (reply) => expectFile(reply, sample.text),
  });
  const marker = (revision: number) => `const revision = ${revision};`;
  const [above, below] = ["above", "below"].map((name) => sourceText(name, sample.bytes / 2));
  const text = (revision: number) => `${above}${marker(revision)}\n${below}`;
  let revision = 0;
  const path = writeProjectFile(scratch, "src/edited.ts", text(revision));
  const edit = await costOf(scratch, {
    call: (gateway) => gateway.edit(path, marker(revision), marker(++revision)),
    check: (reply) => expectReply(readFileSync(path, "utf8") === text(revision), "an edit", reply),
  }).finally(() => rmSync(path));
  const size = `${figure(sample.bytes / 1024)} KB`;
  return { size, costs: { "Read a file": read, "Edit a line": edit } };
};

const tree: Subject = async (scratch, scale) => {
  const { path } = scale === 1 ? smallTree(scratch) : mediumTree(scratch);
  const search = (tool: string, input: object, ripgrep: string[], result: RegExp) => {
    const results = (reply: string) => extract(reply.replaceAll(`${path}/`, ""), result);
    const expected = results(run(scratch, ["rg", ...ripgrep]));
    return costOf(scratch, {
      call: (gateway) => gateway.call(tool, { path, maxResults: 2000, ...input }),
      check: (reply) => expectSame(results(reply), expected),
    });
  };
  const [query, pattern] = ["createServer", "Browser*.ts"];
  const grep = await search("grep", { query }, ripgrepArgs.grep(path, query), /^([^:\n]+:\d+):/gm);
  const glob = await search("glob", { pattern }, ripgrepArgs.glob(path, pattern), /^([^[\n].*)$/gm);
  const command: Step = {
    call: (gateway) => gateway.call("bash", { command: "echo hi", cwd: path }),
    check: (reply) =>
      expectReply(reply.startsWith("hi\n") && !reply.includes("not cover"), "full cover", reply),
  };
  const costs = {
    "First grep": { ...grep, ms: grep.firstMs },
    "Later greps": grep,
    "First glob": { ...glob, ms: glob.firstMs },
    "Later globs": glob,
    "First command": await costOf(scratch, command, 1),
  };
  return { size: `${figure(listFiles(scratch, path, "--files").length)} files`, costs };
};

const output: Subject = async (scratch, scale) => {
  const mb = 20 * scale;
  // 50 bytes a line, so the output ends on a whole one.
  const command = `echo first; yes '${"talk ".repeat(9)}talk' | head -c ${mb * 1e6}; echo last`;
  const print = await costOf(scratch, {
    call: (gateway) => gateway.call("bash", { command }),
    check: (reply) => expectReply(/^first$.*^last$/ms.test(reply), "both ends", reply),
  });
  return { size: `${mb} MB`, costs: { "A command's output": print } };
};

function listing(tool: string, input: object, key: string, count: number, mark: string): Step {
  return {
    call: (gateway) => gateway.call(tool, input),
    check(reply) {
      const items: unknown[] = JSON.parse(reply)[key];
      const marked = items.filter((item) => JSON.stringify(item).includes(mark));
      expectReply(marked.length === count, `${count} ${key} with "${mark}"`, reply);
    },
  };
}

const audit: Subject = async (scratch, scale) => {
  const records = 10_000 * scale;
  await withGateway(scratch, async (gateway) => {
    await gateway.call("bash", { command: ": needle" });
    addRecords(scratch, gateway, records);
  });
  // A search's own record holds its results, so only those of the filling are asked for.
  const page = { after: records, limit: 20 };
  const list = listing("audit_search_logs", page, "entries", 20, '"tool":"read"');
  const search = listing(
    "audit_search_logs",
    { ...page, query: "needle" },
    "entries",
    1,
    '"tool":"bash"',
  );
  const costs = {
    "List the audit": await costOf(scratch, list),
    "Search it for its oldest record": await costOf(scratch, search),
    "Start with it": await startUp(scratch, list),
  };
  return { size: `${figure(records)} records`, costs };
};

const jobs: Subject = async (scratch, scale) => {
  const count = 200 * scale;
  await withGateway(scratch, (gateway) => addJobs(gateway, count));
  const list = listing("shell_list", { limit: 100 }, "jobs", 100, "echo job");
  const costs = {
    "List the jobs": await costOf(scratch, list),
    "Start with them": await startUp(scratch, list),
  };
  return { size: `${figure(count)} jobs`, costs };
};

async function rowsOf(shared: Scratch, subject: Subject): Promise<string[][]> {
  const settings = { "tools.profile": "full", "jobs.keepCount": 100_000 };
  const usual = await subject(withOwnState(shared, settings), 1);
  const large = await subject(withOwnState(shared, settings), 10);
  return Object.entries(usual.costs).map(([name, { ms, mb }]) => {
    const grown = large.costs[name] ?? { ms: Number.NaN, mb: Number.NaN };
    return [
      name,
      `${usual.size}, ${large.size}`,
      ...[figure(ms), figure(grown.ms), ratio(grown.ms, ms)],
      ...[mb.toFixed(1), grown.mb.toFixed(1), mb < leastMb ? "" : ratio(grown.mb, mb)],
    ];
  });
}

export async function growth(scratch: Scratch): Promise<void> {
  const rows: string[][] = [];
  for (const [name, subject] of Object.entries({ file, tree, output, audit, jobs }))
    rows.push(...(await rowsOf(scratch, subject).catch((error) => [failedRow(name, error)])));
  printTable(
    "Ten times the work",
    `Over HTTP, median of ${calls}; a first call is timed once. Each kind of call gets a new gateway. ` +
      "Memory is its peak RSS over its RSS at the start, with the database pages that it has " +
      "mapped; for a start it is the whole peak.",
    ["Work", "Sizes", "Usual ms", "Tenfold ms", "Ratio", "Usual MB", "Tenfold MB", "Ratio"],
    rows,
  );
}
