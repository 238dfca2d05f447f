// The audit log as evidence, and failed sign-ins.
import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { modernRequest } from "./support/messages.mjs";
import { approving, configure, filesBelow } from "./support/owner.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

test("the audit records what was asked, decided and answered, refusals too", async (t) => {
  const { home, project, tools } = await startGateway(t, {
    config: { security: { allowedDirectories: ["~/project"] } },
  });
  const shell = new Shell(approving(home, tools), project);
  await shell.output("echo $((6 * 7))-apples");
  await tools.failure("read", { path: "project/absent" });
  await tools.failure("read", { path: ".ssh/id_rsa" });
  await shell.refusal("rm -rf absent");
  await configure(home, { "security.mode": "strict" });
  await shell.output("echo pears");

  const calls = (await home.audit()).filter(({ tool }) => ["bash", "read"].includes(tool));
  const [ran, missed, hidden, blocked] = calls;
  assert.deepEqual(
    [ran, missed, hidden, blocked, calls.at(-1)].map(({ outcome }) => outcome),
    ["succeeded", "failed", "refused", "refused", "succeeded"],
  );
  assert.deepEqual(ran.input, { command: "echo $((6 * 7))-apples", cwd: project.root });
  assert.match(JSON.stringify(ran.output), /42-apples/);
  assert.match(JSON.stringify(hidden.output), /PATH_DENIED/);
  assert.equal(new Set([ran, hidden, calls.at(-1)].map(({ decision }) => decision)).size, 3);
  for (const { caller, durationMs } of calls) assert.ok(caller && durationMs >= 0);

  const found = await home.cliJson("audit", "search", "42-apples");
  assert.deepEqual(
    found.map(({ id }) => id),
    [ran.id],
  );
  assert.deepEqual(await home.cliJson("audit", "search", "quinces"), []);
});

test("a large input is cut in the audit, and marked", async (t) => {
  const { home, tools } = await startGateway(t);
  const content = `opening words\n${"filler line\n".repeat(200_000)}`;
  await tools.call("write", { path: "project/large.txt", content });
  const input = JSON.stringify((await home.audit()).at(-1).input);
  assert.ok(input.length < content.length / 4, `${input.length} bytes were kept`);
  for (const kept of [/large\.txt/, /opening words/, /\d+ (more )?bytes/]) {
    assert.match(input, kept);
  }
});

test("the oldest records make way once the audit is full, and the chain still holds", async (t) => {
  const maxAuditBytes = 1 << 20;
  const { home, tools } = await startGateway(t, { config: { security: { maxAuditBytes } } });
  for (let i = 0; i < 300; i++) {
    await tools.call("write", { path: `project/${i}`, content: "words ".repeat(1000) });
  }
  const kept = (await home.audit()).map(({ input }) => input.path).filter(Boolean);
  assert.ok(kept.length > 100 && kept.length * 6000 <= maxAuditBytes, `${kept.length} were kept`);
  assert.deepEqual(
    kept,
    kept.map((_, i) => `project/${300 - kept.length + i}`),
  );
  await home.cli("audit", "verify");
});

test("audit verify notices a record that was altered on disk", async (t) => {
  const { home, gateway, tools } = await startGateway(t);
  for (const name of ["first", "incriminating", "last"]) {
    await tools.call("create_directory", { path: `project/${name}` });
  }
  await home.cli("audit", "verify");
  await gateway.stop();
  for (const path of filesBelow(home.path(".deskhand"))) {
    const bytes = fs.readFileSync(path, "latin1");
    fs.writeFileSync(path, bytes.replaceAll("incriminating", "unremarkable!"), "latin1");
  }
  await gateway.start();
  assert.match(await home.cli("audit", "export"), /unremarkable!/);
  const { code, stdout, stderr } = await home.attempt(["audit", "verify"]);
  assert.ok(code > 0, stdout);
  assert.match(stdout + stderr, /chain|altered|changed/);
});

test("failed sign-ins are rate-limited without locking the owner out", async (t) => {
  const { http } = await startGateway(t);
  const list = (headers) => http.modern(modernRequest("tools/list"), headers);
  const statuses = new Set();
  for (let i = 0; i < 200; i++) {
    statuses.add((await list({ Authorization: `Bearer wrong-${i}` })).status);
  }
  assert.deepEqual([...statuses], [401, 429]);
  assert.equal((await list()).status, 200);
});
