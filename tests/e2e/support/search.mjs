// grep and glob beside ripgrep, on a project whose file list is live.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { Folder } from "./folder.mjs";
import { startGateway } from "./gateway.mjs";
import { lacks } from "./owner.mjs";
import { run } from "./processes.mjs";
import { linesOf, notesOf } from "./results.mjs";
import { unavailable, until } from "./test.mjs";
import { WrappedHome } from "./wrapped-home.mjs";

const RIPGREP = "/usr/bin/rg";
const AS_DESKHAND = ["--no-config", "--hidden", "--no-ignore-dot", "--glob=!.git"];
const WITHOUT_GIT = ["--no-require-git", "--no-ignore-parent"];

/** A file that no query matches, and that comes last. Only a grep without the index opens it. */
export const CANARY = { "zz-canary": `${"0".repeat(63)}\n`.repeat(64) };

// Node cannot ask for IN_OPEN (32). The exit code tells whether it came before the input ended.
const WATCH_FOR_OPEN = `
import ctypes, os, select, sys
libc = ctypes.CDLL(None)
events = libc.inotify_init()
assert libc.inotify_add_watch(events, os.fsencode(sys.argv[1]), 32) > 0
print(flush=True)
sys.stdin.read()
sys.exit(3 if select.select([events], [], [], 0)[0] else 0)`;

export class Searcher {
  /** Where the gateway sees the project, if that is not where the test does. */
  path;

  constructor(tools, project) {
    this.tools = tools;
    this.project = project;
    this.path = project.root;
  }

  /** Checks a grep against ripgrep. Resolves to the files that matched. */
  async grep(query, { regex = false, caseInsensitive = false, include, folder } = {}) {
    const input = { query, regex, caseInsensitive, include: include && [include] };
    const found = await this.#call("grep", input, folder);
    const flags = ["--line-number", "--crlf", ...named(include)];
    if (!regex) flags.push("--fixed-strings");
    if (caseInsensitive) flags.push("--ignore-case");
    assertSame(found, await this.#ripgrep([...flags, "-e", query], folder), input, folder);
    return [...new Set(found.map((line) => line.replace(/:\d+:.*/s, "")))];
  }

  /** Checks a glob for file names against ripgrep, which lists no symbolic links. */
  async glob(pattern = "*", { folder } = {}) {
    const isLink = (name) =>
      fs
        .lstatSync(this.project.path(`${folder ?? "."}/${name}`), { throwIfNoEntry: false })
        ?.isSymbolicLink();
    const found = (await this.#call("glob", { pattern }, folder)).filter((name) => !isLink(name));
    const expected = await this.#ripgrep(["--files", ...named(pattern)], folder);
    assertSame(found, expected, { pattern }, folder);
    return found;
  }

  /** No reply tells whether the index was used, so this watches the canary during a grep. */
  async opensCanary() {
    const args = ["-ISc", WATCH_FOR_OPEN, this.project.path("zz-canary")];
    const watcher = spawn("python3", args, {
      env: this.project.env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    const closed = once(watcher, "close");
    try {
      await Promise.race([once(watcher.stdout, "data"), closed]);
      assert.deepEqual(await this.#call("grep", { query: "in no file at all" }), []);
    } finally {
      watcher.stdin.end();
    }
    const [code] = await closed;
    assert.ok(code === 0 || code === 3, "cannot watch the canary");
    return code === 3;
  }

  indexed() {
    return until("grep skips files by the index", async () => !(await this.opensCanary()));
  }

  async #call(tool, input, folder = ".") {
    const path = `${this.path}/${folder}`;
    const result = await this.tools.call(tool, { path, maxResults: 2000, ...input });
    assert.doesNotMatch(notesOf(result), /There are more|could not be read|too large/);
    return linesOf(result).sort();
  }

  /** Always from the top: below it, ripgrep misreads the anchored rules of the folders above. */
  async #ripgrep(args, folder) {
    const { env, root } = this.project;
    const flags = [...AS_DESKHAND, ...(this.project.has(".git") ? [] : WITHOUT_GIT), ...args];
    const { code, stdout, stderr } = await run(RIPGREP, [...flags, "./"], { env, cwd: root });
    assert.ok(code < 2, `rg ${flags.join(" ")}: ${stderr}`);
    const prefix = folder ? `./${folder}/` : "./";
    return stdout
      .split(/\r?\n/)
      .filter((line) => line.startsWith(prefix))
      .map((line) => line.slice(prefix.length))
      .sort();
  }
}

/** As a file type, since a `--glob` would override the ignore rules. */
const named = (pattern) => (pattern ? [`--type-add=named:${pattern}`, "--type=named"] : []);

function assertSame(found, expected, input, folder = ".") {
  const without = (lines, others) => lines.filter((line) => !others.includes(line));
  const difference = { missing: without(expected, found), extra: without(found, expected) };
  const message = `${JSON.stringify(input)} in ${folder}: ${JSON.stringify(difference)}`;
  assert.ok(found.join("\n") === expected.join("\n"), `unlike ripgrep for ${message}`);
}

function lacksPrograms(t, home) {
  if (fs.existsSync(RIPGREP)) return lacks(t, home, "python3");
  unavailable(t, "ripgrep is not installed");
  return true;
}

/** A gateway on a project of `files`. Resolves to nothing if the test had to be skipped. */
export async function startSearcher(t, files, { git = true } = {}) {
  const { home, project, tools } = await startGateway(t, { files: { ...CANARY, ...files } });
  if (lacksPrograms(t, home)) return;
  // Nothing is tracked, as Deskhand searches a tracked file that a rule matches and ripgrep does not.
  if (git) await project.git("init", "--quiet");
  return { home, project, search: new Searcher(tools, project) };
}

/** As `startSearcher`, in a user and mount namespace of its own in which `setup` has run. */
export async function startSearcherAfter(t, setup, files) {
  const home = new WrappedHome(t);
  if (lacksPrograms(t, home)) return;
  const inside = await home.enterNamespace(t, setup);
  if (!inside) return;
  const { tools } = await home.start(t);
  const pid = /--target=(\d+)/.exec(home.launcher.join(" "))[1];
  // The root of the process that holds the namespace shows its mounts.
  const project = new Folder(`/proc/${pid}/root${home.project.root}`, home.env);
  project.write({ ...CANARY, ...files });
  const search = new Searcher(tools, project);
  search.path = home.project.root;
  return { project, search, inside };
}

/** Overwrites the start of a file in place, and leaves its size and modification time as they were. */
export function overwriteQuietly(path, text) {
  const { size, mtimeNs } = fs.statSync(path, { bigint: true });
  fs.writeFileSync(path, Buffer.from(text).subarray(0, Number(size)), { flag: "r+" });
  // Node cannot set nanoseconds.
  const time = `${mtimeNs}`.replace(/\d{9}$/, ".$&");
  execFileSync("touch", ["-m", `--date=@${time}`, path]);
}
