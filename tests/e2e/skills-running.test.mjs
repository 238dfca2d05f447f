// One run of a skill: its input, its limits and its undoing; and the bundled skills.
import assert from "node:assert/strict";
import fs from "node:fs";
import { configure, ownShell } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { startSkills } from "./support/skills.mjs";
import { test } from "./support/test.mjs";
import { assertTree, checkpointOf, treeOf } from "./support/undo.mjs";

const ECHO = `#!/bin/sh
IFS= read -r request
printf 'working\\n{"ok": true, "result": %s}\\n' "$request"
`;

test("an entry may be any executable", async (t) => {
  const { add, run, refuse } = await startSkills(t);
  await add("echo", "", { entry: "run" }, { run: ECHO });
  const { tool, input, secrets } = await run("echo", { text: "é\n" });
  assert.deepEqual([tool, input, secrets], ["go", { text: "é\n" }, {}]);
  await add("mute", "", { entry: "run" }, { run: "#!/usr/bin/env bash\necho broken >&2; exit 3" });
  assertError(await refuse("mute"), "SKILL_FAILED", /without a result.*broken/s);
});

test("input is checked against the tool's schema", async (t) => {
  const { add, run, refuse } = await startSkills(t);
  const inputSchema = {
    type: "object",
    required: ["name"],
    additionalProperties: false,
    $defs: { tag: { type: "string", pattern: "^[a-z]+$" } },
    properties: {
      name: { type: "string", minLength: 1, maxLength: 2 },
      count: { type: "integer", minimum: 1, exclusiveMaximum: 10 },
      kind: { enum: ["a", 1] },
      tags: { type: "array", items: { $ref: "#/$defs/tag" }, uniqueItems: true, maxItems: 2 },
      maybe: { anyOf: [{ type: "null" }, { type: "boolean" }] },
      step: { multipleOf: 0.1 },
      old: { minimum: 0, exclusiveMinimum: true },
      pair: { items: [{ type: "string" }, { type: "number" }] },
      map: { propertyNames: { maxLength: 1 } },
      ahead: { not: { pattern: "^(?!x)" } },
      kana: { pattern: "^[\\u3041-\\u3096]+$" },
      point: { const: { x: 1, y: 2 } },
    },
  };
  await add("typed", "", { entry: "run", tool: { inputSchema } }, { run: ECHO });
  const good = { name: "日本", count: 9, kind: 1, tags: ["a"], maybe: null, step: 0.3, old: 0.5 };
  Object.assign(good, { pair: ["a", 1], map: { a: 1 }, kana: "ねこ", point: { y: 2, x: 1 } });
  assert.deepEqual((await run("typed", good)).input, good);
  for (const [change, cause] of [
    [{ name: undefined }, /required.*name/],
    [{ name: "abc" }, /input\.name.*maxLength/],
    [{ count: 1.5 }, /input\.count.*integer/],
    [{ count: 10 }, /exclusiveMaximum/],
    [{ kind: "1" }, /enum/],
    [{ tags: ["a", "B"] }, /input\.tags\[1\].*pattern/],
    [{ tags: ["a", "a"] }, /uniqueItems/],
    [{ maybe: 0 }, /anyOf/],
    [{ step: 0.35 }, /multipleOf/],
    [{ old: 0 }, /exclusiveMinimum/],
    [{ pair: [1, 1] }, /input\.pair\[0\]/],
    [{ map: { ab: 1 } }, /propertyNames/],
    [{ ahead: "a" }, /cannot check/],
    [{ kana: "cat" }, /pattern/],
    [{ point: { x: 1 } }, /const/],
    [{ other: 1 }, /input\.other/],
  ]) {
    assert.match((await refuse("typed", { ...good, ...change })).message, cause);
  }
});

test("a run is bounded in time and in the size of its result", async (t) => {
  const { home, add, run, refuse } = await startSkills(t);
  const body = `setInterval(() => {}, 1000);
    if (input.fail) throw new Error("on purpose");
    if (input.late) setTimeout(() => { throw new Error("from a timer"); });
    return input.size ? "x".repeat(input.size) : new Promise(() => {});`;
  await add("greedy", body);
  assert.equal((await run("greedy", { size: 150_000 })).length, 150_000);
  assertError(await refuse("greedy", { size: 250_000 }), "FILE_TOO_LARGE", /200000/);
  assertError(await refuse("greedy", { fail: true }), "SKILL_FAILED", /on purpose/);
  assertError(await refuse("greedy", { late: true }), "SKILL_FAILED", /failed: from a timer/);
  await configure(home, { "skills.timeoutMs": 100 });
  assert.match((await refuse("greedy")).message, /skills\.timeoutMs/);
});

test("the bundled skills start disabled and pass their own tests", async (t) => {
  const { tools, owned, enable, run } = await startSkills(t);
  const { skills } = (await tools.call("skill_list")).data;
  assert.deepEqual(
    skills.map(({ name, state }) => `${name} ${state}`),
    ["article-publisher", "file-organizer", "hello-world", "local-backup"].map(
      (name) => `${name} disabled`,
    ),
  );
  for (const { name } of skills) await owned.call("skill_validate", { name });
  await enable("hello-world");
  assert.deepEqual(await run("hello-world", { name: "you" }, "hello"), { message: "Hello, you!" });
});

test("file-organizer plans and sorts, and undo takes that back", async (t) => {
  const files = { "a.PNG": "new", "Images/a.PNG": "old", "b c.pdf": "", ".hidden": "", plain: "" };
  const { project, owned, enable, run } = await startSkills(t, { files });
  const [name, dir, before] = ["file-organizer", "~/project", treeOf(project)];
  await enable(name);
  fs.utimesSync(project.path("a.PNG"), new Date(), new Date("2020-03-15"));
  const { moves } = await run(name, { dir, by: "date" }, "file_organizer_plan");
  assert.deepEqual(moves[0], { from: "a.PNG", to: "2020-03/a.PNG" });
  assertTree(project, before);
  const done = await owned.call("skill_run", {
    name,
    tool: "file_organizer_apply",
    input: { dir },
  });
  assert.deepEqual(project.snapshot(), {
    ".hidden": "",
    "Documents/b c.pdf": "",
    "Images/a (2).PNG": "new",
    "Images/a.PNG": "old",
    "Other/plain": "",
  });
  await owned.call("undo", { checkpointId: checkpointOf(done) });
  assertTree(project, before);
});

test("local-backup archives a whole folder, with its history", async (t) => {
  const { home, project, enable, run, refuse } = await startSkills(t, { files: { "a b": "one" } });
  await project.initRepository();
  const [name, dir, out] = ["local-backup", project.root, home.folder("backups")];
  await enable(name);
  const { archive } = await run(name, { dir, outDir: out.root }, "local_backup_create");
  const { archives } = await run(name, { outDir: out.root }, "local_backup_list");
  assert.deepEqual([archives.length, archives[0].archive], [1, archive]);
  await ownShell(out, `tar -xzf '${archive}'`);
  assert.equal(out.text("project/a b"), "one");
  assert.equal(await out.folder("project").git("log", "--format=%s"), "Start\n");
  assertError(
    await refuse(name, { dir, outDir: dir }, "local_backup_create"),
    "SKILL_FAILED",
    /outDir/,
  );
});
