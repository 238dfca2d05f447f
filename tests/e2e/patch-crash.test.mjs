// A gateway that dies in the middle of a patch leaves all of it or none once it is back.
import assert from "node:assert/strict";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { envelope, patcher } from "./support/patching.mjs";
import { numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const COUNT = 150;
const ATTEMPTS = 20;

const files = (kind, text) => Object.fromEntries(numbered(COUNT, (n) => [`${kind}-${n}`, text]));
const BEFORE = { ...files("changed", "old\n"), ...files("deleted", "old\n") };
const AFTER = { ...files("changed", "new\n"), ...files("added", "new\n") };
const PATCH = envelope(
  ...numbered(COUNT, (n) => [
    ...[`*** Update File: changed-${n}`, "-old", "+new"],
    ...[`*** Add File: added-${n}`, "+new"],
    `*** Delete File: deleted-${n}`,
  ]).flat(),
);

const isPatched = (name) => name in BEFORE || name in AFTER;
const isWhole = (state) => [BEFORE, AFTER].some((whole) => isDeepStrictEqual(state, whole));

/** Kills the gateway once it touches a name that `matches`. Resolves to the files it leaves. */
async function crash(gateway, folder, matches) {
  folder.write(BEFORE);
  let watcher;
  const killed = new Promise((resolve) => {
    watcher = fs.watch(folder.root, (_, name) => {
      if (!matches(name)) return;
      watcher.close();
      resolve(gateway.kill());
    });
  });
  const call = gateway.tools.attempt("apply_patch", { cwd: folder.root, patch: PATCH });
  const refused = call.then(
    ({ isError, text }) => (isError ? assert.fail(text) : killed),
    () => killed,
  );
  await refused.finally(() => watcher.close());
  return folder.snapshot();
}

for (const [moment, matches] of Object.entries({
  "its first write": () => true,
  "the first file's change": isPatched,
  "a later file's change": (name) => name === "changed-20",
})) {
  test(`kill -9 at ${moment} leaves all or none after the next start`, async (t) => {
    const { project, gateway } = await patcher(t);
    // The patch may outrun the signal, and such an attempt shows nothing.
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const folder = project.folder(`${attempt}`);
      const left = await crash(gateway, folder, matches);

      await gateway.start();
      await gateway.tools.call("list_files", { path: folder.root });

      const state = folder.snapshot();
      assert.deepEqual(state, state["changed-1"] === "old\n" ? BEFORE : AFTER);
      if (!isWhole(left)) return;
    }
    assert.fail("the gateway was never caught in the middle of the patch");
  });
}
