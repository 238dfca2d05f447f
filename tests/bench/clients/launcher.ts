// Runs short programs from a waiting shell. Forking Node instead would add milliseconds to each,
// and so flatter whatever is compared with them.

import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import { Pending } from "./pending.ts";
import { onRecord } from "./records.ts";

export class Launcher {
  private readonly shell: Child;
  private readonly pending = new Pending<string>();

  constructor(scratch: Scratch) {
    this.shell = new Child(scratch, ["bash", "--norc"]);
    this.shell.ended.then((error) => this.pending.fail(error));
    onRecord(this.shell.process.stdout, "\0", (record) => this.pending.resolve(record));
  }

  /** Returns what the program printed; throws unless it succeeds. */
  async run(...argv: string[]): Promise<string> {
    const command = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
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
