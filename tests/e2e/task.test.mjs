// Task checkpoints, from which a new chat picks up the work.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { conversation } from "./support/owner.mjs";
import { inParallel, test } from "./support/test.mjs";

const TASK = { id: "fix-sum", title: "Fix the sum", status: "planned", notes: "見て: sum.js" };

const saving = (changes) => ["save_task", { ...TASK, expectedRevision: 0, ...changes }];

test("a saved task is there for a new chat, even after a crash", async (t) => {
  const { gateway, tools } = await startGateway(t);
  const { data: first } = await tools.call(...saving(), conversation("old"));
  assert.deepEqual(first, { ...TASK, revision: 1, updatedAt: first.updatedAt });
  assert.ok(Date.parse(first.updatedAt) > 0, first.updatedAt);
  const { data: second } = await tools.call(...saving({ status: "running", expectedRevision: 1 }));
  assert.deepEqual([second.status, second.revision], ["running", 2]);
  await gateway.kill();
  await gateway.start();
  const { data } = await gateway.tools.call("list_tasks", {}, conversation("new"));
  assert.deepEqual(data.tasks, [second]);
});

test("of several saves from one revision, exactly one wins", async (t) => {
  const { tools } = await startGateway(t);
  assert.equal((await tools.failure(...saving({ expectedRevision: 1 }))).code, "CONFLICT");
  for (const expectedRevision of [0, 1]) {
    const save = (notes) => tools.attempt(...saving({ notes, expectedRevision }));
    const results = await Promise.all([..."abcdefgh"].map(save));
    const codes = results.filter(({ isError }) => isError).map(({ data }) => data.error.code);
    assert.deepEqual(codes, Array(7).fill("CONFLICT"));
    const winner = results.find(({ isError }) => !isError).data;
    assert.deepEqual((await tools.call("list_tasks")).data.tasks, [winner]);
  }
});

test("tasks are bounded in form, size and number", async (t) => {
  const { tools } = await startGateway(t);
  for (const changes of [
    { id: "" },
    { id: "../up" },
    { id: "a".repeat(81) },
    { title: "a".repeat(201) },
    { notes: "a".repeat(20_001) },
    { status: "paused" },
    { expectedRevision: -1 },
  ]) {
    const { code, message } = await tools.failure(...saving(changes));
    assert.equal(code, "INVALID_ARGUMENTS", message);
    assert.ok(message.includes(Object.keys(changes)[0]), message);
  }
  await inParallel(100, 8, (i) => tools.call(...saving({ id: `task-${i}` })));
  assert.equal((await tools.failure(...saving())).code, "TASK_LIMIT");
  await tools.call(...saving({ id: "task-0", expectedRevision: 1 }));
});
