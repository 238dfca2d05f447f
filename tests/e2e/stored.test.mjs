// A home written in format 1, before the tables `credentials` and `skills`. It must always open whole.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Gateway } from "./support/gateway.mjs";
import { Home, TESTS_ROOT } from "./support/home.mjs";
import { run } from "./support/processes.mjs";
import { test } from "./support/test.mjs";

test("a home in format 1 has its audit, secret, task, job, approval and checkpoint", async (t) => {
  const home = new Home(t, { config: null });
  const archive = join(TESTS_ROOT, "e2e/stored/format-1.tar.gz");
  assert.equal(
    (await run("tar", ["-xzf", archive, "--no-same-owner"], { env: home.env, cwd: home.root }))
      .code,
    0,
  );

  const called = (await home.audit()).map(({ tool }) => tool);
  assert.deepEqual(called, [
    "secrets.set",
    "secrets.release",
    "save_task",
    "bash",
    "edit",
    "approval_request",
    "approvals.deny",
  ]);
  const { tools } = await new Gateway(t, home).start();

  const { tasks } = (await tools.call("list_tasks")).data;
  assert.deepEqual(
    tasks.map(({ id, notes }) => [id, notes]),
    [["kept", "残す"]],
  );

  const [job] = await home.cliJson("jobs", "list");
  const output = await tools.call("shell_get_output", { processId: job.processId });
  assert.deepEqual([output.text.split("\n")[0], output.meta.exitCode], ["from a job", 3]);

  const secret = await tools.call("bash", {
    command: 'test "$KEPT" = dummy-kept-value',
    secrets: ["KEPT"],
  });
  assert.equal(secret.meta.exitCode, 0);

  const [approval] = await home.cliJson("approvals", "list", "--all");
  assert.deepEqual([approval.tool, approval.status], ["approval_request", "denied"]);

  assert.match(await home.cli("undo", "--list", "--diff"), /^-before\n\+after$/m);
  await home.cli("skills", "enable", "hello-world", "--yes");
  await home.cli("audit", "verify");
});
