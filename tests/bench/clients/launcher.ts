// Runs short programs from a waiting shell. Forking Node instead would add milliseconds to each,
// and so flatter whatever is compared with them.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import { Pending } from "./pending.ts";
import { onRecord } from "./records.ts";

// bash reads a pipe one byte at a time, so a longer command goes through a file.
const maxPipedBytes = 500;

export class Launcher {
  private readonly shell: Child;
  private readonly script: string;
  private readonly pending = new Pending<string>();

  constructor(scratch: Scratch) {
    this.shell = new Child(scratch, ["bash", "--norc"]);
    // Where neither the project's watches nor the sandbox's layout of the home notice it.
    this.script = join(scratch.project, `.git/command-${this.shell.pid}`);
    this.shell.ended.then((error) => this.pending.fail(error));
    onRecord(this.shell.process.stdout, "\0", (record) => this.pending.resolve(record));
  }

  /** Returns what the program printed; throws unless it succeeds. */
  async run(...argv: string[]): Promise<string> {
    let command = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    if (command.length > maxPipedBytes) {
      // Truncating a file would have ext4 write it out.
      rmSync(this.script, { force: true });
      writeFileSync(this.script, command);
      command = `. '${this.script}'`;
    }
    this.shell.process.stdin.write(`${command} </dev/null 2>&1; printf '%3d\\0' $?\n`);
    const record = await this.pending.wait();
    const output = record.slice(0, -3);
    const exitCode = Number(record.slice(-3));
    if (exitCode !== 0) throw new Error(`${argv[0]} exited ${exitCode}: ${output.slice(0, 300)}`);
    return output;
  }

  stop(): Promise<void> {
    return this.shell.stop();
  }
}
