// Running commands through the gateway and reading their results.
import assert from "node:assert/strict";

const WAIT_MS = 30_000;

const STATUS_AND_UNDO_NOTE = /(?<=^|\n)\[[^\n]*\](\n\[(Changed|Undo does not)[^\n]*\])?\n?$/;

/** A command's output without the lines that end it: its status, and what it changed. */
export function outputOf({ text }) {
  const status = STATUS_AND_UNDO_NOTE.exec(text);
  assert.ok(status, `no status line in: ${text.slice(-500)}`);
  return text.slice(0, status.index);
}

/** `[status, exitCode]` of a command's result. */
export function endOf({ meta }) {
  return [meta.status, meta.exitCode];
}

/** The shell tools, working in one folder. */
export class Shell {
  constructor(tools, folder, options) {
    this.tools = tools;
    this.cwd = folder.root;
    this.options = options;
  }

  /** A `bash` call, whatever comes of it. */
  attempt(command, args) {
    return this.tools.attempt("bash", { command, cwd: this.cwd, ...args }, this.options);
  }

  /** A command that must be refused. Resolves to `{code, message}`. */
  refusal(command, args) {
    return this.tools.failure("bash", { command, cwd: this.cwd, ...args }, this.options);
  }

  /** A command that must exit with 0. Resolves to its output. */
  async output(command, args) {
    const result = await this.attempt(command, args);
    assert.equal(result.meta?.exitCode, 0, `${command}: ${result.text}`);
    return outputOf(result);
  }

  /** Starts a job. Resolves to its id. */
  async start(command, args) {
    const all = { command, cwd: this.cwd, ...args };
    return (await this.tools.call("shell_run_background", all, this.options)).meta.processId;
  }

  read(processId, args) {
    return this.tools.call("shell_get_output", { processId, ...args }, this.options);
  }

  /** Waits for the job's end, and reads it from the start. */
  finish(processId, args) {
    return this.read(processId, { offset: 0, waitFor: "exit", waitMs: WAIT_MS, ...args });
  }

  /** Waits until the job has printed `pattern`. */
  async expect(processId, pattern) {
    const result = await this.read(processId, { offset: 0, pattern, waitMs: WAIT_MS });
    assert.match(outputOf(result), new RegExp(pattern));
    return result;
  }

  type(processId, input, args) {
    const wait = args?.pattern ? { waitMs: WAIT_MS } : {};
    const all = { processId, input, ...wait, ...args };
    return this.tools.call("shell_write_input", all, this.options);
  }

  stop(processId) {
    return this.tools.call("shell_stop", { processId }, this.options);
  }

  async jobs() {
    return (await this.tools.call("shell_list", {}, this.options)).data.jobs;
  }
}
