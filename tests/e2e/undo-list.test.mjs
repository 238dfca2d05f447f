// checkpoint_list shows what changed, and no secrets.
import assert from "node:assert/strict";
import { storeSecret } from "./support/owner.mjs";
import { assertBounded, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { checkpointOf, startUndo } from "./support/undo.mjs";

const diff = true;

const idsOf = ({ meta }) => meta.checkpoints.map(({ checkpointId }) => checkpointId);

test("calls and the owner's changes are listed newest first, and can be narrowed", async (t) => {
  const { project, write, bash, list } = await startUndo(t, { a: "one\n" });
  const command = checkpointOf(await bash("echo 1 > a"));
  project.write({ mine: "mine\n" });
  const written = checkpointOf(await write("src/b", "two\n"));
  const { text, meta } = await list();
  assert.deepEqual(
    meta.checkpoints.map(({ tool, title, changed }) => [tool, title, changed]),
    [
      ["write", "", [project.path("src/b")]],
      [null, "", [project.path("mine")]],
      ["bash", "echo 1 > a", [project.path("a")]],
    ],
  );
  assert.match(text, /from outside/);
  assert.doesNotMatch(text, /^\+/m);
  assert.deepEqual(idsOf(await list({ limit: 1 })), [written]);
  assert.deepEqual(idsOf(await list({ path: "project/a" })), [command]);
  assert.deepEqual(idsOf(await list({ path: "project/src" })), [written]);
  assert.deepEqual(idsOf(await list({ checkpointId: command })), [command]);
});

test("a change from outside is taken back by its checkpoint", async (t) => {
  const { project, call, bash, list } = await startUndo(t, { a: "one" });
  await bash("true");
  project.write({ a: "mine" });
  const [checkpointId] = idsOf(await list({ path: "project" }));
  await call("undo", { checkpointId });
  assert.equal(project.text("a"), "one");
});

test("diffs show lines, modes and links, and no binary content", async (t) => {
  const { bash, list } = await startUndo(t, { a: "one\ntwo\n", run: "x\n", bin: "\0old" });
  await bash("sed -i s/two/2/ a; chmod 755 run; ln -s a link; printf '\\0new' > bin");
  const { text } = await list({ diff });
  assert.match(text, /^--- .*\/a\n\+\+\+ .*\/a\n@@.*\n one\n-two\n\+2\n/m);
  assert.match(text, /run: was file 644, now file 755/);
  assert.match(text, /link: was absent, now link to a/);
  assert.match(text, /bin is not shown\. It is binary/);
});

test("a long diff is cut, and says so", async (t) => {
  const { write, list } = await startUndo(t);
  await write("long", numbered(20_000, (n) => `line ${n}\n`).join(""));
  const result = await list({ diff });
  assertBounded(result);
  assert.match(result.text, /The rest is left out/);
});

test("diffs and titles are redacted, and undo restores the secret itself", async (t) => {
  const [stored, shaped] = ["dummy-stored-value-4711", `ghp_${"a1B2".repeat(9)}`];
  const files = { config: `first ${stored}\nsecond ${shaped}\n` };
  const { home, project, bash, undo, list } = await startUndo(t, files);
  await storeSecret(home, "DUMMY", stored);
  const result = await bash(`echo third ${shaped} > config`);
  // A title is shortened, which must not leave the half of a secret that no longer matches.
  for (const padding of [70, 90, 110, 170, 185]) {
    await bash(`: ${"x".repeat(padding)} ${stored} ${"y".repeat(200)}; echo ${padding} > other`);
  }
  const listed = await list({ diff });
  assert.match(listed.text, /^-first .*\n-second .*\n\+third /m);
  assert.doesNotMatch(JSON.stringify(listed), /dummy-st|value-4711|a1B2a1B2/);
  await undo(result);
  assert.equal(project.text("config"), files.config);
});

test("a .env file is restored, but its values are never shown", async (t) => {
  const files = { ".env": "PASSWORD=first-dummy-value\n", "api/.env.local": "PIN=1234567\n" };
  const { project, bash, undo, list } = await startUndo(t, files);
  const result = await bash("rm api/.env.local; sed -i s/first/second/ .env");
  const listed = await list({ diff });
  assert.match(listed.text, /\.env is not shown/);
  assert.doesNotMatch(listed.text, /dummy-value|=1234567/);
  await undo(result);
  assert.deepEqual(project.snapshot(), files);
});

test("the values of a .env file are not shown under the name that it was moved to", async (t) => {
  const { gateway, bash, list } = await startUndo(t, { ".env": "PASSWORD=first-dummy-value\n" });
  await bash("mv .env saved");
  await bash("rm saved");
  await gateway.restart();
  assert.doesNotMatch((await list({ diff })).text, /dummy-value/);
});
