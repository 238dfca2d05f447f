// After random changes by anyone, undo brings back the tree of each checkpoint exactly.
import assert from "node:assert/strict";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { envelope } from "./support/patching.mjs";
import { Random } from "./support/random.mjs";
import { numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { assertTree, fieldsOf, startUndo, treeOf } from "./support/undo.mjs";
import { Changes } from "./support/undo-changes.mjs";

// UNDO_SEEDS=1,2,3 tries others.
const SEEDS = process.env.UNDO_SEEDS?.split(",") ?? ["1", "2"];
const STEPS = 30;
const FILES = { "a.txt": "line one\n", "a/b": "line two\n", "b/a/a": Buffer.from([0, 255]) };
const ALL = { since: true, force: true };

/** Makes random changes, and remembers the tree before each call that left a checkpoint. */
class Walk {
  checkpoints = [];
  #log = [];

  static async start(t, seed, hasGit) {
    const started = await startUndo(t, FILES);
    if (hasGit) await started.project.initRepository();
    // The owner's changes are recorded only where a command has run.
    await started.bash("true");
    return Object.assign(new Walk(), started, { seed, random: new Random(seed) });
  }

  note(line) {
    this.#log.push(line);
  }

  /** Runs `body`, and adds the seed and the steps so far to its failure. */
  async explaining(body) {
    try {
      await body();
    } catch (cause) {
      assert.fail(`seed "${this.seed}": ${cause.message}\nafter:\n${this.#log.join("\n")}`);
    }
  }

  async step() {
    const { random, project, gateway } = this;
    const changes = new Changes(random, project);
    if (random.oneIn(4)) return this.note(`outside ${JSON.stringify(changes.fromOutside())}`);
    const [tool, args] = random.oneIn(3) ? changes.command() : changes.fileTool();
    const before = treeOf(project);
    const result = await gateway.tools.attempt(tool, args);
    const id = fieldsOf(result).checkpointId;
    this.note(`${id ?? result.data?.error?.code ?? "no change"} ${tool} ${JSON.stringify(args)}`);
    if (!id) return assertTree(project, before, "without a checkpoint, the tree");
    this.checkpoints.push({ id, before });
    if (!random.oneIn(4)) return;
    const after = treeOf(project);
    const undone = await this.expect({ id, before }, {});
    await this.expect({ id: undone.data.checkpointId, before: after }, {});
  }

  async expect({ id, before }, flags) {
    this.note(`undo ${id} ${JSON.stringify(flags)}`);
    const result = await this.call("undo", { checkpointId: id, ...flags });
    assertTree(this.project, before);
    return result;
  }

  /** Goes back one checkpoint at a time, then jumps among them. */
  async visitAll(between) {
    assert.ok(this.checkpoints.length >= 5, "too few calls changed anything");
    const jumps = numbered(4, () => this.random.pick(this.checkpoints));
    for (const checkpoint of [...this.checkpoints.toReversed(), ...jumps]) {
      await between?.();
      await this.expect(checkpoint, ALL);
    }
  }

  async crash(whileDead) {
    this.note("kill -9");
    await this.gateway.kill();
    whileDead?.();
    await this.gateway.start();
  }

  /** Kills the gateway once the call has touched `name`, and waits for what the call left running. */
  async crashDuring(tool, args, name) {
    this.note(`kill -9 at ${name} during ${tool}`);
    const watcher = fs.watch(this.project.root);
    const touched = new Promise((resolve) => {
      watcher.on("change", (_, changed) => changed === name && resolve());
    });
    const call = this.gateway.tools.attempt(tool, args).catch(() => {});
    await Promise.race([touched, call]);
    watcher.close();
    await this.gateway.kill();
    await call;
    await this.gateway.start();
    for (const { processId, status } of await this.shell().jobs()) {
      if (status === "running") await this.shell().finish(processId);
    }
  }
}

for (const number of SEEDS) {
  for (const [where, hasGit] of Object.entries({ "with git": true, "without git": false })) {
    test(`every checkpoint comes back, ${where}, seed ${number}`, async (t) => {
      const walk = await Walk.start(t, `${number} ${where}`, hasGit);
      await walk.explaining(async () => {
        for (let i = 0; i < STEPS; i++) await walk.step();
        await walk.visitAll();
      });
    });
  }

  test(`every checkpoint comes back with kill -9 between steps, seed ${number}`, async (t) => {
    const walk = await Walk.start(t, `${number} between`, number % 2 === 0);
    const changes = new Changes(walk.random, walk.project);
    const meddle = () => walk.note(`outside ${JSON.stringify(changes.fromOutside())}`);
    const mayCrash = () => walk.random.oneIn(6) && walk.crash(meddle);
    await walk.explaining(async () => {
      for (let i = 0; i < STEPS; i++) {
        await walk.step();
        await mayCrash();
      }
      await walk.crash();
      await walk.visitAll(mayCrash);
    });
  });
}

const BULK = numbered(60, (n) => `bulk-${n}`);
const bulk = (text) => Object.fromEntries(BULK.map((name) => [name, `${text} ${name}\n`]));

/** Each resolves to a call that changes all of `BULK`. */
const LONG_CALLS = {
  "a command": ({ project }) => [
    "bash",
    { cwd: project.root, command: "for f in bulk-*; do sed -i s/old/new/ $f; done" },
  ],
  "a patch": ({ project }) => {
    const hunks = BULK.flatMap((name) => [`*** Update File: ${name}`, `-old ${name}`, "+new"]);
    return ["apply_patch", { cwd: project.root, patch: envelope(...hunks) }];
  },
  "an undo": async ({ bash }) => {
    const { meta } = await bash("sed -i s/old/new/ bulk-*");
    return ["undo", { checkpointId: meta.checkpointId }];
  },
};

for (const [what, prepare] of Object.entries(LONG_CALLS)) {
  test(`every checkpoint comes back after kill -9 during ${what}`, async (t) => {
    const walk = await Walk.start(t, `${SEEDS[0]} ${what}`, false);
    await walk.explaining(async () => {
      for (let i = 0; i < STEPS / 2; i++) await walk.step();
      walk.project.write(bulk("old"));
      const [tool, args] = await prepare(walk);
      const before = treeOf(walk.project);
      await walk.crashDuring(tool, args, "bulk-2");
      // The call may outrun the signal, and a patch is rolled back at the start.
      const changed = BULK.filter((name) => !before[name].endsWith(walk.project.text(name)));
      t.diagnostic(`${changed.length} of ${BULK.length} files are left changed`);
      if (!isDeepStrictEqual(treeOf(walk.project), before)) {
        const listed = (await walk.list({ path: walk.project.root })).meta.checkpoints;
        const id = listed.find((checkpoint) => checkpoint.tool === tool)?.checkpointId;
        assert.ok(id, "the interrupted call has no checkpoint");
        walk.checkpoints.push({ id, before });
      }
      for (let i = 0; i < STEPS / 6; i++) await walk.step();
      await walk.visitAll();
    });
  });
}
