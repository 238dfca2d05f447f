import assert from "node:assert/strict";
import { OFFICIAL_CLIENTS } from "./support/clients.mjs";
import { startGateway } from "./support/gateway.mjs";
import { Sleeper } from "./support/processes.mjs";
import { linesOf } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const files = {
  "src/sum.sh": "sum() {\n  echo $(($1 - $2))\n}\n",
  "test.sh": '. src/sum.sh\necho "2 + 3 = $(sum 2 3)"\n[ "$(sum 2 3)" = 5 ]\n',
};

for (const { name, connect } of OFFICIAL_CLIENTS) {
  test(`${name} finds a bug, fixes it, runs the test and commits`, async (t) => {
    const { gateway, home, project } = await startGateway(t, { files });
    await project.initRepository();
    const { tools, errors } = await connect(t, gateway);
    const made = [];
    const call = (tool, input) => {
      made.push({ tool, input, outcome: "succeeded" });
      return tools.call(tool, input);
    };
    const repo = project.root;
    const path = project.path("src/sum.sh");
    const runTest = () => call("bash", { command: "sh test.sh", cwd: repo });

    const failing = await runTest();
    assert.deepEqual(linesOf(failing), ["2 + 3 = -1"]);
    assert.equal(failing.meta.exitCode, 1);

    const found = await call("grep", { path: repo, query: "sum()" });
    assert.deepEqual(linesOf(found), ["src/sum.sh:1:sum() {"]);
    const source = await call("read", { path });
    assert.deepEqual(linesOf(source), ["1\tsum() {", "2\t  echo $(($1 - $2))", "3\t}"]);

    const miss = { path, oldString: "$1 * $2", newString: "$1 + $2" };
    assert.equal((await tools.failure("edit", miss)).code, "PATCH_MATCH");
    made.push({ tool: "edit", input: miss, outcome: "failed" });
    await call("edit", { ...miss, oldString: "$1 - $2" });

    const passing = await runTest();
    assert.deepEqual(linesOf(passing), ["2 + 3 = 5"]);
    assert.equal(passing.meta.exitCode, 0);

    const status = await call("git_status", { repo });
    assert.deepEqual(
      status.data.files.map((file) => file.path),
      ["src/sum.sh"],
    );
    const diff = await call("git_diff", { repo });
    assert.ok(diff.text.includes("-  echo $(($1 - $2))\n+  echo $(($1 + $2))\n"), diff.text);
    await call("git_add", { repo, paths: ["src/sum.sh"] });
    await call("git_commit", { repo, message: "Make sum add" });
    assert.equal(await project.git("log", "--format=%s"), "Make sum add\nStart\n");
    assert.equal(await project.git("status", "--porcelain"), "");

    const audit = await home.audit();
    assert.deepEqual(
      audit.map(({ tool, input, outcome }) => ({ tool, input, outcome })),
      made,
    );
    assert.deepEqual(errors, []);
  });

  test(`${name} sees a command's progress and cancels it`, async (t) => {
    const { gateway } = await startGateway(t);
    const { tools } = await connect(t, gateway);
    const sleeper = new Sleeper(t);
    const abort = new AbortController();
    const onprogress = () => sleeper.started().then(() => abort.abort(new Error("enough")));

    const command = `echo begun; ${sleeper.command}`;
    const call = tools.attempt("bash", { command }, { onprogress, signal: abort.signal });

    await assert.rejects(call, /enough/);
    await sleeper.gone();
    assert.deepEqual(linesOf(await tools.call("bash", { command: "echo next" })), ["next"]);
  });
}
