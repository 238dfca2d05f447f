// What undo does not cover is reported and never harmed, and its copies stay within bounds.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { CANARY, leaks } from "./support/guarded.mjs";
import { configure } from "./support/owner.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { test, until } from "./support/test.mjs";
import { checkpointOf, copiesIn, startUndo } from "./support/undo.mjs";

const [since, force] = [true, true];
const IGNORING = { ".gitignore": "*.log\nbuild/\n", "run.log": "log", "build/deep/out": "out" };

const limited = (undo) => ({ config: { undo } });
const storedBytes = (home) =>
  copiesIn(home).reduce(
    (sum, path) => sum + (fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0),
    0,
  );

for (const [who, unignore] of Object.entries({
  "a command": ({ bash }) => bash(": > .gitignore"),
  "a file tool": ({ write }) => write(".gitignore", ""),
})) {
  test(`files that ${who} stopped ignoring are never deleted by undo`, async (t) => {
    const started = await startUndo(t, IGNORING);
    const { project, bash, undo, assertChanged } = started;
    await bash("true");
    const result = await unignore(started);
    assertChanged(result, [".gitignore"]);
    await undo(await undo(result));
    await bash("touch new");
    await undo(result, { since, force });
    assert.deepEqual(project.snapshot(), IGNORING);
  });
}

test("a file that the owner ignored a moment ago survives its un-ignoring", async (t) => {
  const { project, gateway, bash, undo } = await startUndo(t, IGNORING);
  await bash("true");
  await gateway.kill();
  const mine = { "late.log": "mine", "build/late": "mine" };
  project.write(mine);
  await gateway.start();
  await undo(await bash("rm .gitignore"), { since, force });
  assert.deepEqual(project.snapshot(), { ...IGNORING, ...mine });
});

for (const [what, command, to] of [
  ["file", "mv run.log kept.txt", "kept.txt"],
  ["folder", "mv build kept", "kept/deep/out"],
]) {
  test(`undoing the renaming of an ignored ${what} does not remove it`, async (t) => {
    const { project, gateway, bash } = await startUndo(t, IGNORING);
    const checkpointId = checkpointOf(await bash(command));
    const content = project.text(to);
    const result = await gateway.tools.attempt("undo", { checkpointId });
    assert.ok(Object.values(project.snapshot()).includes(content), `it is gone: ${result.text}`);
  });
}

test("a file that a command both changes and starts to ignore comes back", async (t) => {
  const files = { ".gitignore": "", "a.txt": "one", "src/b.txt": "two" };
  const { project, bash, undo } = await startUndo(t, files);
  await undo(await bash("printf 'a.txt\\nsrc/\\n' > .gitignore; echo 1 | tee a.txt src/b.txt"));
  assert.deepEqual(project.snapshot(), files);
});

test("ignored files are left out, and their removal is reported", async (t) => {
  const { project, bash, undo, assertChanged } = await startUndo(t, { ...IGNORING, a: "one" });
  assertChanged(await bash("echo x | tee new.log build/new b"), ["b"]);
  const result = await bash("rm -r a run.log build");
  assert.match(result.text, /Undo does not cover build, run\.log/);
  assert.match((await undo(result)).data.note, /Not restored.*build.*run\.log/);
  assert.equal(project.text("a"), "one");
});

test("a file over the size limit is reported, and the rest is taken back", async (t) => {
  const files = { big: "x".repeat(101), small: "x".repeat(100) };
  const { project, write, bash, undo } = await startUndo(t, files, limited({ maxFileBytes: 100 }));
  const result = await bash("echo 1 > big; echo 1 > small");
  assert.match(result.text, /Undo does not cover big \(/);
  assert.match((await undo(result)).data.note, /Not restored.*big/);
  assert.deepEqual(project.snapshot(), { ...files, big: "1\n" });

  project.write(files);
  const { data } = await write("big", "1");
  assert.match(data.note, /Undo does not cover .*big/);
  assert.equal(data.checkpointId, undefined);
});

test("a file too large to copy is removed by undo only with force", async (t) => {
  const { project, bash, undo, refuse } = await startUndo(t, {}, limited({ maxFileBytes: 100 }));
  const result = await bash("seq 100 > big");
  assertError(await refuse(result), "CONFLICT", /no copy can be kept of: .*big/);
  await undo(result, { force });
  assert.deepEqual(project.names(), []);
});

test("undoing the move of a file too large to copy never loses it", async (t) => {
  const files = { big: "x".repeat(101) };
  const { project, gateway, call } = await startUndo(t, files, limited({ maxFileBytes: 100 }));
  const { data } = await call("move_file", { from: "project/big", to: "project/moved" });
  assert.match(data.note, /Undo does not cover .*big/);
  await gateway.tools.attempt("undo", { checkpointId: data.checkpointId });
  assert.deepEqual(Object.values(project.snapshot()), [files.big]);
});

for (const [key, limit] of Object.entries({ maxProjectFiles: 5, maxProjectBytes: 2000 })) {
  test(`a project over undo.${key} is reported, until the limit is raised`, async (t) => {
    const files = Object.fromEntries(numbered(10, (n) => [`file-${n}`, "x".repeat(1000)]));
    const { home, project, write, bash, undo } = await startUndo(
      t,
      files,
      limited({ [key]: limit }),
    );
    const { text, meta } = await bash("touch new");
    assert.match(text, /Undo does not cover .*project, as it holds over/);
    assert.equal(meta.checkpointId, undefined);
    await undo(await write("file-1", "1"));
    await configure(home, { [`undo.${key}`]: 100_000 });
    await undo(await bash("rm file-*"));
    assert.deepEqual(project.snapshot(), { ...files, new: "" });
  });
}

test("a command that takes a project over the limit says so, and its deletions come back", async (t) => {
  const { project, bash, undo } = await startUndo(t, { a: "one" }, limited({ maxProjectFiles: 5 }));
  const result = await bash("rm a; touch new-{1..10}");
  assert.match(result.text, /Undo does not cover/);
  await undo(result);
  assert.equal(project.text("a"), "one");
});

test("a command in the home folder is reported as not covered", async (t) => {
  const { home, bash } = await startUndo(t, {}, { homeFiles: { "notes/a": "one" } });
  const { text, meta } = await bash("echo 1 > notes/a", { cwd: home.root });
  assert.match(text, /Undo does not cover .*home, which is no project/);
  assert.equal(meta.checkpointId, undefined);
  assert.deepEqual(copiesIn(home), []);
});

test("a content is stored once, compressed and sealed", async (t) => {
  const content = `${CANARY}\n`.repeat(10_000);
  const files = Object.fromEntries(numbered(20, (n) => [`file-${n}`, content]));
  const { home, project, write, bash, undo } = await startUndo(t, files);
  await undo(await bash("cp file-1 copy; rm file-2"));
  await write("written", content);
  const copies = copiesIn(home);
  assert.equal(copies.length, 1);
  assert.ok(storedBytes(home) < content.length / 10);
  assert.equal(fs.readFileSync(copies[0]).includes(CANARY), false);
  assert.deepEqual(project.snapshot(), { ...files, written: content });
});

for (const [what, spoil] of Object.entries({
  missing: (path) => fs.rmSync(path),
  empty: (path) => fs.truncateSync(path, 0),
  "cut short": (path) => fs.truncateSync(path, 10),
  overwritten: (path) => fs.writeFileSync(path, Buffer.alloc(fs.statSync(path).size)),
})) {
  test(`undo refuses when a copy is ${what}`, async (t) => {
    const { home, gateway, bash, refuse } = await startUndo(t, { b: "two" });
    const result = await bash("echo new > a; rm b");
    await gateway.stop();
    copiesIn(home).forEach(spoil);
    await gateway.start();
    assert.match((await refuse(result)).message, /Nothing was changed/);
  });
}

test("past undo.keepBytes the oldest checkpoints go, with their copies", async (t) => {
  const keepBytes = 100_000;
  const { home, project, write, undo, refuse, list } = await startUndo(
    t,
    {},
    limited({ keepBytes }),
  );
  const contents = numbered(20, () => randomBytes(20_000).toString("base64"));
  const results = [];
  for (const content of contents) results.push(await write("a", content));
  await until("old copies are gone", () => storedBytes(home) <= keepBytes * 1.25);
  for (const flags of [{}, { since, force }]) {
    assertError(await refuse(results[0], flags), "NOT_FOUND", /dropped/, /undo\.keepBytes/);
  }
  const ids = (await list()).meta.checkpoints.map(({ checkpointId }) => checkpointId);
  assert.ok(ids.length >= 2 && ids.length < 10, `${ids.length} are kept`);
  assert.deepEqual(ids, results.slice(-ids.length).map(checkpointOf).reverse());
  await undo(results.at(-1));
  assert.equal(project.text("a"), contents.at(-2));
});

test("a hidden path is never copied, listed or restored", async (t) => {
  const files = { a: "one", "private/key": CANARY, "diary.txt": `${CANARY}!` };
  const security = { hiddenPaths: ["~/project/private", "~/project/diary.txt"] };
  const { home, project, bash, undo, list } = await startUndo(t, files, { config: { security } });
  const first = await bash("printf 1 > a");
  const mine = { "private/key": "changed", "private/new": "new", "diary.txt": "changed too" };
  project.write(mine);
  const replies = [first, await bash("true"), await undo(first, { since, force })];
  replies.push(await list({ diff: true }));
  assert.deepEqual(project.snapshot(), { ...files, ...mine });
  assert.doesNotMatch(JSON.stringify(replies), /private|diary|canary/);
  assert.equal(copiesIn(home).length, 2, "only the two contents of a are copied");
});

test("a path that has been hidden since is not listed or restored", async (t) => {
  const { home, bash, refuse, list } = await startUndo(t, { "diary.txt": CANARY });
  const result = await bash("echo 1 > diary.txt");
  assert.ok(leaks(await list({ diff: true })));
  await configure(home, { "security.hiddenPaths": ["~/project/diary.txt"] });
  assert.doesNotMatch(JSON.stringify(await list({ diff: true })), /canary|project\/diary/);
  assertError(await refuse(result, { force }), "PATH_DENIED", /diary\.txt is hidden/);
});

test("a file that is no longer hidden is not deleted by undo", async (t) => {
  const files = { a: "one", "private/key": CANARY, "diary.txt": CANARY };
  const security = { hiddenPaths: ["~/project/private", "~/project/diary.txt"] };
  const { home, project, bash, undo } = await startUndo(t, files, { config: { security } });
  const first = await bash("printf 1 > a");
  await configure(home, { "security.hiddenPaths": [] });
  await bash("true");
  await undo(first, { since, force });
  assert.deepEqual(project.snapshot(), files);
});
