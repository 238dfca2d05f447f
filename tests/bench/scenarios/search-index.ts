// grep and glob as they are called by default, from the live file list and the index, beside rg.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Launcher } from "../clients/launcher.ts";
import { ripgrepArgs } from "../contenders/bare.ts";
import { type RunningGateway, withGateway } from "../contenders/deskhand.ts";
import { expectSame, extract } from "../support/checks.ts";
import { privateMb } from "../support/memory.ts";
import { run, untilIdle } from "../support/processes.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, timed } from "../support/samples.ts";
import type { Scratch } from "../support/scratch.ts";
import { listFiles, type Tree } from "../support/trees.ts";

/** A search as each side is asked for it, and how to find the results in either reply. */
interface Search {
  tool: string;
  input: object;
  ripgrep: string[];
  result: RegExp;
}

const place = /^([^:\n]+:\d+):/gm;
// No match of either need hold four given characters in a row.
const shortLiteral = "CP(";
const classesOnly = "#[a-z]{11}[A-Z][a-z]{7}[^a-z]";
const globPattern = "Browser*.ts";
// So that the matches in every copy of a tree fit in one reply.
const maxLinesPerIdentifier = 8;

function grepFor({ path }: Tree, query: string): Search {
  return { tool: "grep", input: { query }, ripgrep: ripgrepArgs.grep(path, query), result: place };
}

function regexFor({ path }: Tree, query: string): Search {
  const ripgrep = ["-uu", "-n", "--max-columns=400", query, path];
  return { tool: "grep", input: { query, regex: true }, ripgrep, result: place };
}

function globFor({ path }: Tree, pattern: string): Search {
  const ripgrep = ripgrepArgs.glob(path, pattern);
  return { tool: "glob", input: { pattern }, ripgrep, result: /^([^[\n].*)$/gm };
}

/** Names that the tree declares and seldom uses, from files spread evenly over it. */
function identifiers(scratch: Scratch, { unit }: Tree, count: number): string[] {
  const declaration = "(?:function|class|const) ([A-Za-z][a-z]+[A-Z][A-Za-z]{4,})\\b";
  const files = listFiles(scratch, unit, "-l", "--type=js", declaration);
  const found = new Set<string>();
  // A prime stride, so that the walk comes round to new files.
  for (let turn = 0; turn < files.length && found.size < count; turn++) {
    const text = readFileSync(join(unit, files[(turn * 7919) % files.length] ?? ""), "utf8");
    const name = [...extract(text, new RegExp(declaration, "g"))].at(-1);
    if (!name) continue;
    const lines = run(scratch, ["rg", ...ripgrepArgs.grep(unit, name)]).split("\n").length - 1;
    if (lines <= maxLinesPerIdentifier) found.add(name);
  }
  return [...found];
}

/** Times searches on both sides in turn, and checks each reply against rg's. */
class Race {
  readonly rows: string[][] = [];
  private readonly launcher: Launcher;

  constructor(
    private readonly scratch: Scratch,
    private readonly tree: Tree,
  ) {
    this.launcher = new Launcher(scratch);
  }

  async once(gateway: RunningGateway, { tool, input, ripgrep, result }: Search) {
    const { path } = this.tree;
    const theirs = await timed(() => this.launcher.run("rg", ...ripgrep));
    const ours = await timed(() => gateway.http.call(tool, { path, maxResults: 2000, ...input }));
    const results = (reply: string) => extract(reply.replaceAll(`${path}/`, ""), result);
    expectSame(results(ours.value), results(theirs.value));
    return { ours: ours.ms, theirs: theirs.ms };
  }

  /** Without a gateway, each search gets a new one. */
  async row(name: string, searches: Search[], gateway?: RunningGateway): Promise<void> {
    try {
      const times = [];
      for (const search of searches) {
        const once = (on: RunningGateway) => this.once(on, search);
        times.push(await (gateway ? once(gateway) : withGateway(this.scratch, once)));
      }
      const ours = median(times.map((time) => time.ours));
      const theirs = median(times.map((time) => time.theirs));
      this.rows.push([name, figure(ours), figure(theirs), ratio(theirs, ours), `${times.length}`]);
    } catch (error) {
      this.rows.push(failedRow(name, error));
    }
  }

  stop(): Promise<void> {
    return this.launcher.stop();
  }
}

export async function searchIndex(scratch: Scratch, tree: Tree): Promise<void> {
  const files = listFiles(scratch, tree.unit, "--files").length * tree.copies;
  const textFiles = listFiles(scratch, tree.unit, "-l", "^");
  const unitBytes = textFiles.reduce((sum, name) => sum + statSync(join(tree.unit, name)).size, 0);
  const textMb = (unitBytes * tree.copies) / 2 ** 20;
  const calls = tree.copies > 1 ? 3 : 7;
  const greps = identifiers(scratch, tree, 3 * calls).map((name) => grepFor(tree, name));
  const repeated = (search: Search) => Array.from({ length: calls }, () => search);
  const glob = globFor(tree, globPattern);

  const race = new Race(scratch, tree);
  await race.row("First grep, on a new gateway", greps.splice(0, calls));
  const memory = await withGateway(scratch, async (gateway) => {
    const [pid = 0] = gateway.pids();
    const growthAfter = async (search: Search) => {
      const before = privateMb(pid);
      await race.once(gateway, search);
      await untilIdle(pid);
      return privateMb(pid) - before;
    };
    // A scan starts neither the list nor the index, and grows the buffers that any search needs.
    const scan = grepFor(tree, shortLiteral);
    await race.once(gateway, { ...scan, input: { ...scan.input, includeIgnored: true } });
    // A glob has the files listed, and only a grep has them indexed.
    const list = await growthAfter(glob);
    const index = await growthAfter(scan);
    await race.row("grep for a new identifier", greps, gateway);
    await race.row(`grep for \`${shortLiteral}\``, repeated(grepFor(tree, shortLiteral)), gateway);
    await race.row("grep for a regex of classes", repeated(regexFor(tree, classesOnly)), gateway);
    await race.row(`glob for \`${globPattern}\``, repeated(glob), gateway);
    return { list, index };
  });
  await race.stop();

  printTable(
    `Search ${figure(files)} files`,
    `${tree.origin}: ${files} files with ${figure(textMb)} MB of text, in the page cache. Deskhand over ` +
      "HTTP and the system's `rg -uu` take turns, and each reply must hold exactly rg's results. Below " +
      "the first row the index is complete. Each identifier is asked for once, and is on at most " +
      `${maxLinesPerIdentifier * tree.copies} lines. The index cannot help with \`${shortLiteral}\` or \`${classesOnly}\`.`,
    ["Search", "Deskhand p50 ms", "rg p50 ms", "rg / Deskhand", "Calls"],
    race.rows,
  );
  const share = (name: string, mb: number) => [name, figure(mb), `${figure((100 * mb) / textMb)}%`];
  printTable(
    `Memory for ${figure(files)} files`,
    "The growth of the gateway's private memory (RssAnon) after a first glob, which has the files " +
      "listed, and then after a first grep, which has them indexed. It includes what the allocator keeps; a scan has run before.",
    ["Part", "MB", "Share of the text"],
    [
      share("File list", memory.list),
      share("Index", memory.index),
      share("Both", memory.list + memory.index),
    ],
  );
}
