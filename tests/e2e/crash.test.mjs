// Mixed load, and `kill -9` at random moments. CRASHES=200 SEED=N makes it the long run.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { startGateway } from "./support/gateway.mjs";
import { conversation } from "./support/owner.mjs";
import { Random } from "./support/random.mjs";
import "./support/test.mjs";

const CRASHES = Number(process.env.CRASHES ?? 6);
const SEED = Number(process.env.SEED ?? 1);
const CALLERS = 64;

const contentFor = (mark) => `${mark}\n`.repeat(4000);

/** Each kind of caller makes one call under `mark`, and notes in `seen` what it was told. */
const KINDS = [
  (call, { mark }) => call("grep", { path: "project/seed.txt", query: mark }),
  async (call, { mark, caller, seen }) => {
    const path = `project/file-${caller}.txt`;
    const unsure = [...(seen.contents.get(path) ?? [undefined]), contentFor(mark)];
    seen.contents.set(path, unsure);
    await call("write", { path, content: contentFor(mark), overwrite: true });
    seen.contents.set(path, [contentFor(mark)]);
  },
  async (call, { mark, seen }) => {
    const { meta } = await call("shell_run_background", {
      command: `echo ${mark} | tee -a ../ran/log`,
      cwd: "ran",
    });
    seen.jobs.set(meta.processId, mark);
  },
  // The same call again and again, so that an approval has every chance to be spent twice.
  async (call, { caller, seen, approve }) => {
    const { data } = await call("approval_request", {
      action: "bash",
      host: `host-${caller}.invalid`,
    });
    if (data.granted) seen.grants++;
    else await approve(data.approvalRequired.approvalId);
  },
];

async function approver(home) {
  const { dashboardUrl } = await home.cliJson("status");
  const headers = { "x-dashboard-token": home.text(".deskhand/dashboard-token").trim() };
  const ask = async (name, input) =>
    (
      await fetch(`${dashboardUrl}api/${name}`, {
        method: "POST",
        headers,
        body: JSON.stringify(input),
      })
    ).json();
  const approve = (id) => ask("approvals.approve", { id });
  // A request that outlived the last gateway would keep its caller waiting.
  for (const { id, status } of (await ask("approvals.list", {})).approvals)
    if (status === "pending") await approve(id);
  return approve;
}

test(`${CRASHES} kills under load lose and repeat nothing (seed ${SEED})`, {
  timeout: 60_000 + CRASHES * 10_000,
}, async (t) => {
  const { gateway, home } = await startGateway(t, {
    files: { "seed.txt": "seed\n" },
    homeFiles: { "ran/log": "" },
    config: { dashboard: { port: 0 }, jobs: { keepCount: 100_000 } },
  });
  const random = new Random(SEED);
  const seen = { marks: [], contents: new Map(), jobs: new Map(), grants: 0 };
  let count = 0;
  for (let round = 0; round < CRASHES; round++) {
    const { tools } = gateway;
    const approve = await approver(home);
    let isKilled = false;
    let reach;
    const reached = new Promise((resolve) => {
      reach = resolve;
    });
    const killAt = seen.marks.length + 1 + random.below(400);
    const callers = Array.from({ length: CALLERS }, async (_, caller) => {
      while (!isKilled) {
        const mark = `mark-${count++}`;
        const call = async (name, input) => {
          const result = await tools.call(name, input, conversation(mark));
          if (seen.marks.push(mark) >= killAt) reach();
          return result;
        };
        await KINDS[caller % KINDS.length](call, { mark, caller, seen, approve }).catch((error) => {
          if (!isKilled || error instanceof assert.AssertionError) throw error;
        });
      }
    });
    await Promise.race([reached, Promise.all(callers)]);
    await delay(random.below(5));
    isKilled = true;
    await Promise.all([gateway.kill(), ...callers]);
    for (const [path, contents] of seen.contents) {
      const content = home.has(path) ? home.text(path) : undefined;
      assert.ok(
        contents.includes(content),
        `${path} is half written, or has lost an answered write`,
      );
      seen.contents.set(path, [content]);
    }
    await gateway.start();
  }

  for (const [processId, mark] of seen.jobs) {
    const { meta, text } = await gateway.tools.call("shell_get_output", {
      processId,
      waitFor: "exit",
    });
    assert.deepEqual([meta.status, text.split("\n")[0]], ["succeeded", mark]);
  }
  const ran = fs.readFileSync(home.path("ran/log"), "utf8").split("\n");
  assert.equal(new Set(ran).size, ran.length, "a job ran twice");

  const audit = await home.audit();
  const recorded = new Set(
    audit
      .filter(({ outcome }) => outcome !== "interrupted")
      .map((record) => record.conversation.split("/")[1]),
  );
  assert.deepEqual(
    seen.marks.filter((mark) => !recorded.has(mark)),
    [],
  );
  const spent = audit
    .filter(({ decision }) => decision === "approved")
    .map(({ approvalId }) => approvalId);
  assert.equal(new Set(spent).size, spent.length, "an approval was used twice");
  assert.ok(spent.length >= seen.grants && seen.grants > 0 && seen.jobs.size > 0);
  await home.cli("audit", "verify");
  t.diagnostic(
    `${seen.marks.length} answered calls, ${seen.jobs.size} jobs, ${spent.length} approvals`,
  );
});
