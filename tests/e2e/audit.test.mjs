import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { Sleeper } from "./support/processes.mjs";
import { numbered, outcomes } from "./support/results.mjs";
import { inParallel, test } from "./support/test.mjs";

const files = { "a.txt": "one\n" };
const path = "project/a.txt";

test("the audit shows every call and how it ended, also with the gateway down", async (t) => {
  const { gateway, home, tools } = await startGateway(t, { files });
  await tools.call("read", { path });
  await tools.failure("read", { path: "project/absent.txt" });
  await tools.failure("read", { path: ".deskhand/config.json" });
  await tools.failure("write", { pth: path });
  await home.cli("tools", "call", "list_files", '{"path":"project"}');

  const expected =
    /^read succeeded,read failed,read refused,write (failed|refused),list_files succ/;
  assert.match((await outcomes(home)).join(), expected);
  const exported = await home.audit();
  assert.deepEqual(exported[3].input, { pth: path });
  assert.match(await home.cli("audit", "list"), /list_files/);

  await gateway.stop();
  assert.deepEqual(await home.audit(), exported);
  await gateway.start();
  assert.deepEqual(await home.audit(), exported);
});

test("after kill -9 no answered call is missing, and one in flight is interrupted", async (t) => {
  const { gateway, home, tools } = await startGateway(t, { files });
  const sleeper = new Sleeper(t);
  const lost = assert.rejects(tools.call("bash", { command: sleeper.command }));
  await sleeper.started();
  await inParallel(200, 8, (n) =>
    n % 10
      ? tools.call("read", { path, limit: n })
      : tools.call("write", { path: `project/${n}.txt`, content: "" }),
  );

  await gateway.kill();
  await lost;
  await gateway.start();

  assert.deepEqual((await outcomes(home)).sort(), [
    "bash interrupted",
    ...numbered(180, () => "read succeeded"),
    ...numbered(20, () => "write succeeded"),
  ]);
});

test("a very large input is recorded in brief, and still as an object", async (t) => {
  const { home, tools } = await startGateway(t);
  await tools.call("write", { path, content: "語".repeat(1_000_000) });
  const [{ input }] = await home.audit();
  assert.equal(input.path, path);
  assert.match(input.content, /^語[^\ufffd]{0,100000}$/);
});
