// The families that work on a project's files.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { textOf, toolCall } from "../../clients/mcp.ts";
import { expectFile, expectReply, expectSame, extract } from "../../support/checks.ts";
import { run } from "../../support/processes.ts";
import { sampleFile, sourceText, writeProjectFile } from "../../support/scratch.ts";
import { type Case, type Check, type Family, holds } from "./case.ts";

const files: Family = (scratch) => {
  const read = (size: string, bytes: number): Case => {
    const { path, text, lines } = sampleFile(scratch, bytes);
    return {
      name: size,
      tool: "read",
      input: { path, limit: lines, maxBytes: 2 * bytes },
      check: (reply) => expectFile(reply, text),
      bare: { argv: ["cat", path] },
    };
  };
  const write = (size: string, bytes: number): Case => {
    const path = writeProjectFile(scratch, "samples/written.ts", "");
    const body = sourceText("written", bytes);
    let revision = 0;
    const text = () => `// ${revision}\n${body}`;
    return {
      name: size,
      tool: "write",
      input() {
        revision++;
        return { path, content: text(), overwrite: true };
      },
      check: (reply) => expectReply(readFileSync(path, "utf8") === text(), "a new text", reply),
    };
  };
  const folder = join(scratch.project, "src/part0");
  const names = readdirSync(folder);
  return [
    read("4 KB", 4096),
    read("1 MB", 1 << 20),
    write("4 KB", 4096),
    // The CLI takes its input as one argument, which the kernel limits to 128 KB.
    write("100 KB", 100 << 10),
    {
      name: `${names.length} entries`,
      tool: "list_files",
      input: { path: folder },
      check: holds(...names),
      bare: { argv: ["ls", "-l", folder] },
    },
  ];
};

const search: Family = (scratch) => {
  const { project: path } = scratch;
  const beside = (ripgrep: string[], result: RegExp) => {
    const argv = ["rg", ...ripgrep, path];
    const expected = extract(run(scratch, argv), result);
    const check: Check = (reply) => expectSame(extract(reply, result), expected);
    return { name: `${expected.size} results`, check, bare: { argv } };
  };
  // Half of the files, so that a line of each fits in one reply.
  const include = "file[1-5]??.ts";
  const grep = (query: string): Case => ({
    tool: "grep",
    input: { path, query, include: [include], maxResults: 2000 },
    ...beside(["-nF", `--glob=${include}`, query], /(src\/[\w/]+\.ts:\d+):/g),
  });
  const glob = (pattern: string): Case => ({
    tool: "glob",
    input: { path, pattern, maxResults: 2000 },
    ...beside(["--files", `--glob=${pattern}`], /(src\/[\w/]+\.ts)/g),
  });
  return [grep("file500_1"), grep("_63 = "), glob("file50?.ts"), glob("file*.ts")];
};

const undo: Family = async (scratch, gateway) => {
  const [before, after] = [sourceText("before", 4096), sourceText("after", 4096)];
  const path = writeProjectFile(scratch, "samples/undone.ts", before);
  const written = await gateway.http.request(
    toolCall("write", { path, content: after, overwrite: true }),
  );
  const checkpointIn = (reply: string) => /checkpointId\W+([\w-]+)/.exec(reply)?.[1];
  let checkpointId = checkpointIn(JSON.stringify(written));
  expectReply(checkpointId !== undefined, "a checkpointId", textOf(written));
  let undos = 0;
  return [
    {
      name: "one file",
      tool: "undo",
      // Each call takes back the one before.
      input: () => ({ checkpointId }),
      check(reply) {
        const expected = ++undos % 2 === 1 ? before : after;
        expectReply(readFileSync(path, "utf8") === expected, "the earlier text", reply);
        checkpointId = checkpointIn(reply);
      },
    },
    {
      name: "the newest 20",
      tool: "checkpoint_list",
      input: {},
      check: (reply) => holds("undone.ts", `${checkpointId}`)(reply),
    },
  ];
};

const shell: Family = (scratch) => {
  const bash = (name: string, command: string, check: Check): Case => ({
    name,
    tool: "bash",
    input: { command, cwd: scratch.project },
    check,
    bare: { argv: ["bash", "--norc", "-c", command] },
  });
  return [
    bash("`echo hi`", "echo hi", holds("hi\n")),
    bash("prints 1.3 MB", "seq 200000", holds("1\n2\n3\n", "\n199999\n200000\n")),
  ];
};

const git: Family = (scratch) => {
  const beside = (tool: string, name: string, args: string[], result: RegExp): Case => {
    const argv = ["git", ...args];
    const expected = extract(run(scratch, argv), result);
    const check: Check = (reply) => expectSame(extract(reply, result), expected);
    return { name, tool, input: { repo: scratch.project }, check, bare: { argv } };
  };
  return [
    beside("git_log", "one commit", ["log", "--oneline"], /(Start)$/gm),
    beside("git_status", "modified files", ["status", "--short", "--branch"], /(src\/[\w/]+\.ts)/g),
    beside("git_diff", "their changes", ["diff"], /^([-+].*)$/gm),
  ];
};

const project: Family = (scratch) => {
  const manifest = JSON.stringify({ name: "sample", scripts: { test: "echo $((6 * 7)) passed" } });
  const path = dirname(writeProjectFile(scratch, "samples/npm/package.json", manifest));
  writeProjectFile(scratch, "samples/npm/.npmrc", "update-notifier=false\n");
  return [
    { name: "npm", tool: "project_get_package_scripts", input: { path }, check: holds("6 * 7") },
    {
      name: "an echo",
      tool: "project_run_tests",
      input: { path },
      check: holds("42 passed"),
      bare: { argv: ["npm", "--prefix", path, "run", "test"] },
    },
  ];
};

const lsp: Family = (scratch) => {
  const write = (name: string, text: string) =>
    writeProjectFile(scratch, `samples/typed/${name}`, text);
  write("tsconfig.json", JSON.stringify({ compilerOptions: { lib: ["es5"], types: [] } }));
  const path = write("small.ts", 'export const twice = (n: number) => n * 2;\ntwice("one");\n');
  const large = write("large.ts", sourceText("symbol", 200 * 64));
  return [
    {
      name: "TypeScript",
      tool: "lsp_hover",
      input: { path, line: 2, symbol: "twice" },
      check: holds("(n: number) => number"),
    },
    { name: "one error", tool: "lsp_diagnostics", input: { path }, check: holds("not assignable") },
    {
      name: "200 symbols",
      tool: "lsp_document_symbols",
      input: { path: large },
      check: holds(...Array.from({ length: 200 }, (_, at) => `"symbol_${at}"`)),
    },
  ];
};

export const codingFamilies = { files, search, undo, shell, git, project, lsp };
