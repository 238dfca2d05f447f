import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { run } from "./processes.mjs";
import { defer } from "./test.mjs";

/** A scratch folder as its owner sees it, without going through the gateway. */
export class Folder {
  constructor(root, env) {
    this.root = root;
    this.env = env;
    fs.mkdirSync(root, { recursive: true });
  }

  path(name) {
    return join(this.root, name);
  }

  folder(name) {
    return new Folder(this.path(name), this.env);
  }

  /** Writes `{name: text or bytes}`, creating parent folders. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
  }

  bytes(name) {
    return fs.readFileSync(this.path(name));
  }

  text(name) {
    return this.bytes(name).toString();
  }

  has(name) {
    return fs.existsSync(this.path(name));
  }

  mode(name) {
    return fs.statSync(this.path(name)).mode & 0o7777;
  }

  names() {
    return fs.readdirSync(this.root).sort();
  }

  /** Makes `{name: target}` symbolic links. */
  link(links) {
    for (const [name, target] of Object.entries(links)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.symlinkSync(target, this.path(name));
    }
  }

  /** Writes `{name: shell commands}` as executable files. */
  writeScripts(scripts) {
    for (const [name, commands] of Object.entries(scripts)) {
      this.write({ [name]: `#!/bin/sh\n${commands}\n` });
      fs.chmodSync(this.path(name), 0o755);
    }
  }

  /** Every file below as `{name: text}`, and every symbolic link as `{name: "-> target"}`. */
  snapshot(prefix = "") {
    const all = {};
    for (const entry of fs.readdirSync(this.path(prefix), { withFileTypes: true })) {
      const name = join(prefix, entry.name);
      if (entry.isSymbolicLink()) all[name] = `-> ${fs.readlinkSync(this.path(name))}`;
      else if (entry.isFile()) all[name] = this.text(name);
      else if (entry.isDirectory() && name !== ".git") Object.assign(all, this.snapshot(name));
    }
    return all;
  }

  /** Runs the real git here; it must succeed. Resolves to its output. */
  async git(...args) {
    const result = await run("git", args, { env: this.env, cwd: this.root });
    assert.equal(result.code, 0, `git ${args.join(" ")}: ${result.stderr}`);
    return result.stdout;
  }

  /** The names that a git command prints, given `-z`. */
  async gitNames(...args) {
    return (await this.git(...args, "-z")).split("\0").filter(Boolean).sort();
  }

  /** Makes this a repository whose first commit holds the present files. */
  async initRepository() {
    await this.git("init", "--quiet", "--initial-branch=main");
    await this.git("add", "--all");
    await this.git("commit", "--quiet", "--allow-empty", "--message=Start");
  }

  /** A named pipe here, on which a job that runs `wait` blocks until the test calls `open`. */
  gate(t, name = "gate") {
    execFileSync("mkfifo", [this.path(name)]);
    // Holding both ends means that neither side blocks in open().
    const fd = fs.openSync(this.path(name), "r+");
    defer(t, () => fs.closeSync(fd));
    return { wait: `read -r _ < '${this.path(name)}'`, open: () => fs.writeSync(fd, "\n") };
  }
}
