import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { Sleeper } from "./support/processes.mjs";
import { assertBounded, assertError, linesOf, notesOf, numbered } from "./support/results.mjs";
import { test, until } from "./support/test.mjs";

/** A gateway, and `bash(command, options)` in its project. */
async function shell(t, options) {
  const started = await startGateway(t, options);
  const bash = (command, more) => started.tools.call("bash", { command, cwd: "project", ...more });
  return { ...started, bash };
}

const ending = ({ meta }) => [meta.status, meta.exitCode];

test("bash gives both streams in order, once, and the status in text and fields", async (t) => {
  const { bash } = await shell(t);
  const passed = await bash("echo one; echo 二 >&2; [[ -n $BASH_VERSION ]] && printf three");
  assert.deepEqual(linesOf(passed), ["one", "二", "three"]);
  assert.deepEqual(ending(passed), ["succeeded", 0]);
  assert.equal(passed.data, undefined);

  const failed = await bash("exit 37");
  assert.deepEqual(ending(failed), ["failed", 37]);
  assert.match(notesOf(failed), /\b37\b/);
  assert.notEqual(failed.meta.processId, passed.meta.processId);

  const killed = await bash("kill -TERM $$");
  assert.equal(killed.meta.status, "failed");
  assert.match(`${killed.meta.signal}`, /TERM|^15$/);
  assert.match(notesOf(killed), /TERM|\b15\b/);

  assert.deepEqual(ending(await bash("no-such-program")), ["failed", 127]);
});

test("bash runs in cwd, or else in the home folder, and keeps nothing between calls", async (t) => {
  const { bash, home, project, tools } = await shell(t);
  assert.deepEqual(linesOf(await bash("pwd; echo made > a.txt; export KEPT=1")), [project.root]);
  assert.equal(project.text("a.txt"), "made\n");
  assert.equal(fs.statSync(project.path("a.txt")).uid, process.getuid());
  assert.deepEqual(linesOf(await bash('echo "$PWD$KEPT"', { cwd: undefined })), [home.root]);

  const error = await tools.failure("bash", { command: "true", cwd: "project/absent" });
  assertError(error, "NOT_FOUND", /absent/);
});

test("a pipeline's writer ends quietly when its reader has had enough", async (t) => {
  const { bash } = await shell(t);
  assert.deepEqual(linesOf(await bash("yes | head -n 2")), ["y", "y"]);
});

test("simultaneous commands each get their own output", async (t) => {
  const { bash } = await shell(t);
  const results = await Promise.all(numbered(12, (n) => bash(`echo ${n}; exit ${n}`)));
  assert.deepEqual(
    results.map((result) => [...linesOf(result), result.meta.exitCode]),
    numbered(12, (n) => [`${n}`, n]),
  );
});

for (const launcher of ["", "setsid "]) {
  test(`X1: the call ends with its shell, and "${launcher}sleep &" goes on`, async (t) => {
    const { bash } = await shell(t);
    const sleeper = new Sleeper(t);
    const result = await bash(`${launcher}${sleeper.command} & echo ok`);
    assert.deepEqual(linesOf(result), ["ok"]);
    assert.equal(result.meta.exitCode, 0);
    await sleeper.started();
  });
}

test("X1: a child that keeps printing does not hold the call", async (t) => {
  const { bash, project } = await shell(t, { files: { running: "" } });
  const chatter = "while [ -e running ]; do echo tick; sleep 0.01; done; touch ended";
  const result = await bash(`(${chatter}) & echo ok`);
  assert.ok(linesOf(result).includes("ok"), result.text);
  assert.equal(result.meta.exitCode, 0);
  fs.rmSync(project.path("running"));
  await until("the child has ended", () => project.has("ended"));
});

test("X2: a time-out keeps the output and leaves no process", async (t) => {
  const { bash } = await shell(t);
  const sleeper = new Sleeper(t);
  const sleep = sleeper.command;
  const command = `trap '' TERM; echo begun; ${sleep} & setsid ${sleep} & ${sleep}`;

  const result = await bash(command, { timeoutMs: 1000 });

  assert.equal(result.meta.status, "timed_out");
  assert.deepEqual(linesOf(result), ["begun"]);
  assert.match(notesOf(result), /timed.out/i);
  await sleeper.gone();
});

test("X3: standard input is at its end", async (t) => {
  const { bash } = await shell(t);
  assert.deepEqual(linesOf(await bash("cat; read -r line; echo $?")), ["1"]);
});

test("X4: inherited editors and pagers are overridden", async (t) => {
  const names = ["GIT_EDITOR", "EDITOR", "VISUAL", "GIT_PAGER", "PAGER"];
  const { command } = new Sleeper(t);
  const waitsForever = `${command}; :`;
  const { bash, project } = await shell(t, {
    env: Object.fromEntries(names.map((name) => [name, waitsForever])),
  });
  await project.initRepository();
  await project.git("config", "core.editor", waitsForever);
  await project.git("config", "core.pager", waitsForever);

  assert.deepEqual(ending(await bash("git commit --allow-empty")), ["failed", 1]);
  assert.deepEqual(linesOf(await bash("git --paginate log --format=%s")), ["Start"]);
});

test("X6: long output is cut between characters, and says how much is left out", async (t) => {
  const { bash } = await shell(t, { files: { "emoji.txt": "😀".repeat(500_000) } });
  for (const prefix of ["", "a", "ab", "abc"]) {
    const result = await bash(`printf '${prefix}'; cat emoji.txt`);
    assertBounded(result);
    assert.ok(result.text.includes("😀".repeat(1000)));
    assert.doesNotMatch(result.text, /\ufffd/);
    assert.match(result.text, /\b1,?9\d\d,?\d{3}\b|\b1\.[89] ?Mi?B/);
  }
});

test("a cut keeps the end of the output, where a build's verdict is", async (t) => {
  const { bash } = await shell(t);
  const result = await bash("seq 100000", { maxOutputBytes: 2000 });
  assertBounded(result, 3000);
  assert.equal(linesOf(result).at(-1), "100000");
});

test("output that is not UTF-8 arrives as valid text", async (t) => {
  const { bash } = await shell(t);
  const [line] = linesOf(await bash(String.raw`printf 'a\xffb\x00c\xe8\xaa'`));
  assert.match(line, /^a\ufffdb.?c\ufffd+$/);
});
