import assert from "node:assert/strict";
import { startGateway } from "./gateway.mjs";
import { test } from "./test.mjs";

/** Each line with its newline. */
export const lines = (...all) => all.map((line) => `${line}\n`).join("");

/** A unified diff of one file, whose `body` has the hunks. */
export const unified = (name, ...body) => lines(`--- a/${name}`, `+++ b/${name}`, ...body);

export const envelope = (...body) => lines("*** Begin Patch", ...body, "*** End Patch");

/** A gateway whose project has `files`. `refuse` also checks that nothing changed. */
export async function patcher(t, files) {
  const started = await startGateway(t, { files });
  const { project, tools } = started;
  const refuse = async (patch) => {
    const before = project.snapshot();
    const error = await tools.failure("apply_patch", { cwd: "project", patch });
    assert.deepEqual(project.snapshot(), before);
    return error;
  };
  const apply = (patch) => tools.call("apply_patch", { cwd: "project", patch });
  return { ...started, apply, refuse };
}

/** Declares a test for each `[name, before, patch, after]` of the file `a`. */
export function testPatches(cases) {
  for (const [name, before, patch, after] of cases) {
    test(name, async (t) => {
      const { project, apply } = await patcher(t, { a: before });
      await apply(patch);
      assert.equal(project.bytes("a").toString("latin1"), Buffer.from(after).toString("latin1"));
    });
  }
}
