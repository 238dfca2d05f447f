// `deskhand undo`, beside a running gateway and without one.
import assert from "node:assert/strict";
import { Home } from "./support/home.mjs";
import { test } from "./support/test.mjs";
import { checkpointOf, startUndo } from "./support/undo.mjs";

const FILES = { a: "one\n", b: "two\n" };

for (const [state, leave] of Object.entries({
  running: () => {},
  stopped: (gateway) => gateway.stop(),
  killed: (gateway) => gateway.kill(),
})) {
  /** After a command that changed `a` and a call that wrote `b`. */
  const start = async (t) => {
    const { home, project, gateway, bash, write } = await startUndo(t, FILES);
    const ids = [await bash("echo 1 > a"), await write("b", "2\n")].map(checkpointOf);
    await leave(gateway);
    return { home, project, ids };
  };

  test(`gateway ${state}: undo takes back the newest call, and says how to redo it`, async (t) => {
    const { home, project } = await start(t);
    project.write({ mine: "mine" });
    const output = await home.cli("undo");
    assert.deepEqual(project.snapshot(), { a: "1\n", b: "two\n", mine: "mine" });
    assert.ok(output.startsWith(`Took back ${project.path("b")}\n`), output);
    const redone = await home.cliJson("undo", /deskhand undo (\w+)\n$/.exec(output)[1]);
    assert.deepEqual(redone.changed, [project.path("b")]);
    assert.equal(project.text("b"), "2\n");
  });

  test(`gateway ${state}: --list and --diff only show`, async (t) => {
    const { home, project, ids } = await start(t);
    const listed = async (...flags) =>
      (await home.cliJson("undo", "--list", ...flags)).map(({ checkpointId }) => checkpointId);
    assert.deepEqual(await listed(), ids.toReversed());
    assert.deepEqual(await listed("--limit", "1"), [ids[1]]);
    const changesIn = async (...args) => (await home.cli("undo", ...args)).match(/^[-+]\w+$/gm);
    assert.match(
      await home.cli("undo", "--list"),
      new RegExp(`^${ids[0]} .* bash "echo 1 > a"$`, "m"),
    );
    assert.deepEqual(await changesIn("--list", "--diff"), ["-two", "+2", "-one", "+1"]);
    assert.deepEqual(await changesIn("--diff"), ["-two", "+2"]);
    assert.deepEqual(await changesIn(ids[0], "--diff"), ["-one", "+1"]);
    assert.deepEqual(project.snapshot(), { a: "1\n", b: "2\n" });
  });

  test(`gateway ${state}: --since stops at the owner's changes, unless --force`, async (t) => {
    const { home, project, ids } = await start(t);
    project.write({ b: "mine", mine: "mine" });
    assert.match(await home.cliFailure("undo", ids[0], "--since"), /changed since: .*\/b\b.*force/);
    assert.deepEqual(project.snapshot(), { a: "1\n", b: "mine", mine: "mine" });
    project.write({ b: "2\n" });
    assert.match(await home.cli("undo", ids[0], "--since"), /Left alone.*mine/);
    assert.deepEqual(project.snapshot(), { ...FILES, mine: "mine" });
    await home.cli("undo", ids[0], "--since", "--force");
    assert.deepEqual(project.snapshot(), FILES);
  });
}

test("undo explains an empty history, a bad checkpoint and flags that do not go together", async (t) => {
  const home = new Home(t);
  assert.match(await home.cliFailure("undo"), /nothing to undo/);
  assert.equal(await home.cli("undo", "--list"), "No checkpoints.\n");
  assert.deepEqual(await home.cliJson("undo", "--list"), []);
  assert.match(await home.cliFailure("undo", "nonsense"), /No changes are recorded.*nonsense/);
  assert.match(await home.cliFailure("undo", "--list", "--force"), /excludes/);
  assert.match(await home.cliFailure("undo", "--diff", "--since"), /excludes/);
});

test("an empty ID, as from an unset variable, takes nothing back", async (t) => {
  const { home, project, write } = await startUndo(t, FILES);
  await write("a", "1\n");
  await home.cliFailure("undo", "");
  assert.equal(project.text("a"), "1\n");
});

test("names cannot send escape sequences to the owner's terminal", async (t) => {
  const { home, bash } = await startUndo(t);
  await bash("printf '\\033[2J\\n' > $'name\\033[2J'");
  for (const flags of [["--list", "--diff"], []]) {
    const output = await home.cli("undo", ...flags);
    assert.match(output, /project\/name/);
    assert.equal(output.includes("\x1b"), false, output);
  }
});
