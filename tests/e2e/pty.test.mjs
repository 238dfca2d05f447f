// Jobs on a terminal: the caller sees the screen as text and types into it.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { lacks } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { endOf, outputOf, Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

const QUESTION = `read -rp 'Proceed? [y/n] ' answer < /dev/tty; echo "took $answer"; [ $answer = y ]`;

async function startTerminal(t) {
  const started = await startGateway(t);
  const shell = new Shell(started.tools, started.project);
  return { ...started, shell, open: (command) => shell.start(command, { pty: true }) };
}

const screenOf = (result) => outputOf(result).trimEnd();

test("Python's REPL is driven through a terminal", async (t) => {
  const { home, shell, open } = await startTerminal(t);
  if (lacks(t, home, "python3")) return;
  const job = await open("python3 -q");
  await shell.expect(job, ">>>");
  const answer = await shell.type(job, "6 * 7\n", { pattern: "42\\s+>>>" });
  assert.equal(screenOf(answer), ">>> 6 * 7\n42\n>>>");
  await shell.type(job, "exit(3)\n");
  assert.deepEqual(endOf(await shell.finish(job)), ["failed", 3]);
});

for (const [answer, end] of [
  ["y", ["succeeded", 0]],
  ["n", ["failed", 1]],
]) {
  test(`a yes/no question is answered with ${answer}`, async (t) => {
    const { shell, open } = await startTerminal(t);
    const job = await open(QUESTION);
    await shell.expect(job, "Proceed");
    await shell.type(job, `${answer}\n`);
    const result = await shell.finish(job);
    assert.equal(screenOf(result), `Proceed? [y/n] ${answer}\ntook ${answer}`);
    assert.deepEqual(endOf(result), end);
  });
}

test("the caller gets the screen, not the escape codes", async (t) => {
  const { shell, open } = await startTerminal(t);
  for (const [printed, screen] of [
    ["\\e[1;31mred\\e[0m 語", "red 語"],
    ["10%%\\r50%%\\r\\e[Kdone", "done"],
    ["one\\ntwo\\n\\e[2AONE", "ONE\ntwo"],
    ["\\e]0;title\\agone\\e[2J\\e[Hfresh", "fresh"],
  ]) {
    assert.equal(screenOf(await shell.finish(await open(`printf '${printed}'`))), screen);
  }
});

test("Ctrl-C interrupts the program in the foreground", async (t) => {
  const { shell, open } = await startTerminal(t);
  const sleeper = new Sleeper(t);
  const job = await open(`trap 'exit 9' INT; ${sleeper.command}`);
  await sleeper.started();
  await shell.type(job, "\x03");
  assert.deepEqual(endOf(await shell.finish(job)), ["failed", 9]);
});

test("the screen outlasts the gateway, and the owner can type into it", async (t) => {
  const { home, project, gateway, shell, open } = await startTerminal(t);
  const job = await open(QUESTION);
  await shell.expect(job, "Proceed");
  await gateway.kill();
  const later = new Shell((await gateway.start()).tools, project);
  assert.equal(screenOf(await later.read(job)), "Proceed? [y/n]");
  const { code, stdout, stderr } = await home.attempt(["jobs", "attach", job], { input: "y\n" });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /took y/);
  assert.deepEqual(endOf(await later.finish(job)), ["succeeded", 0]);
});
