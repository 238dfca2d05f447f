// The live file list and the index, where events are lost, missing or misleading.
import assert from "node:assert/strict";
import fs from "node:fs";
import { numbered } from "./support/results.mjs";
import { CANARY, overwriteQuietly, startSearcher, startSearcherAfter } from "./support/search.mjs";
import { defer, test, unavailable } from "./support/test.mjs";

/** The index of a few bytes is too full to rule anything out. */
const padded = (line) => `${line}\n${`${"-".repeat(79)}\n`.repeat(50)}`;
const OLD = padded("stale words");
const NEW = padded("fresh words");
const FILES = { "a.txt": OLD, "src/b.txt": OLD, "src/deep/c.txt": OLD, "lib/d.txt": OLD };

/** A test on a repository of `FILES` and `files` whose index is in use. */
function indexedTest(name, body, files = {}) {
  test(name, async (t) => {
    const started = await startSearcher(t, { ...FILES, ...files });
    if (!started) return;
    await started.search.indexed();
    await body(started, t);
  });
}

/** One change of each kind to `FILES`, and the searches that must show them. */
async function assertSeesChanges({ project, search }, folder = "") {
  const inner = project.folder(folder);
  overwriteQuietly(inner.path("src/deep/c.txt"), "fresh");
  fs.rmSync(inner.path("a.txt"));
  fs.renameSync(inner.path("lib"), inner.path("moved"));
  inner.write({ "new/in/e.txt": NEW, "src/.gitignore": "b.txt\n" });
  const names = ["new/in/e.txt", "src/deep/c.txt"].map((name) => folder + name);
  assert.deepEqual(await search.grep("fresh"), names);
  await search.grep("stale");
  await search.glob();

  inner.write({ "moved/d.txt": padded("later"), "new/in/e.txt": padded("later") });
  assert.equal((await search.grep("later")).length, 2);
}

indexedTest("an indexed grep sees each kind of change", (started) => assertSeesChanges(started));

indexedTest("a write is seen while its file is still open", async ({ project, search }, t) => {
  const fd = fs.openSync(project.path("src/b.txt"), "a");
  defer(t, () => fs.closeSync(fd));
  for (const word of numbered(5, (n) => `appended${n}`)) {
    fs.writeSync(fd, `${word}\n`);
    assert.deepEqual(await search.grep(word), ["src/b.txt"]);
  }
});

indexedTest("changes are seen after the event queue has overflowed", async (started, t) => {
  const limit = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
  if (limit > 2 ** 21) return unavailable(t, `a queue of ${limit} events takes too long to fill`);
  // The kernel merges an event only with the one before it.
  const fds = ["one", "two"].map((name) => fs.openSync(started.project.path(name), "w"));
  for (let count = 0; count <= limit; count++) fs.writeSync(fds[count % 2], "x", 0);
  for (const fd of fds) fs.closeSync(fd);
  await assertSeesChanges(started);
  await started.search.indexed();
});

const REPLACEMENTS = {
  "moved away": (root) => fs.renameSync(root, `${root}.old`),
  deleted: (root) => fs.rmSync(root, { recursive: true }),
};
for (const [how, remove] of Object.entries(REPLACEMENTS)) {
  indexedTest(
    `a project that is ${how} and made anew is searched as it now is`,
    async (started) => {
      const { project, search } = started;
      remove(project.root);
      project.write({ ...CANARY, ...FILES, "src/b.txt": padded("other words"), "e.txt": OLD });
      assert.deepEqual(await search.grep("other"), ["src/b.txt"]);
      await search.glob();
      await search.indexed();
      await assertSeesChanges(started);
    },
  );
}

indexedTest("a project is followed when a folder above it is replaced", async (started) => {
  const { home, search } = started;
  const project = home.folder("above/inner");
  const files = { ...CANARY, ...FILES, "package.json": "{}" };
  project.write(files);
  Object.assign(search, { project, path: project.root });
  await search.indexed();
  fs.renameSync(home.path("above"), home.path("aside"));
  project.write({ ...files, "src/b.txt": padded("other words") });
  assert.deepEqual(await search.grep("other"), ["src/b.txt"]);
  await assertSeesChanges({ project, search });
});

indexedTest(
  "rules are followed as repositories come and go, and in the owner's own ignore file",
  async ({ home, project, search }) => {
    const lists = async (name) => (await search.glob()).includes(name);
    assert.equal(await lists("src/b.txt"), false);
    await project.folder("src").git("init", "--quiet");
    assert.equal(await lists("src/b.txt"), true);
    project.write({ "src/.git/info/exclude": "c.txt\n" });
    assert.equal(await lists("src/deep/c.txt"), false);
    fs.rmSync(project.path("src/.git"), { recursive: true });
    assert.equal(await lists("src/deep/c.txt"), true);
    home.write({ ".config/git/ignore": "d.txt\n" });
    assert.equal(await lists("lib/d.txt"), false);
    home.write({ ".config/git/ignore": "a.txt\n" });
    assert.equal(await lists("lib/d.txt"), true);
  },
  { ".gitignore": "b.txt\n" },
);

indexedTest(
  "an ignored file is searched for just as long as git tracks it",
  async ({ project, search }) => {
    const count = async (query) =>
      (await search.tools.call("grep", { path: project.root, query })).text.match(/^src\//gm)
        ?.length ?? 0;
    await project.git("add", "--force", "src/deep/c.txt");
    assert.equal(await count("stale"), 1);
    project.write({ "src/deep/c.txt": NEW });
    assert.equal(await count("fresh"), 1);
    await project.git("add", "--force", "src/b.txt");
    assert.equal(await count("words"), 2);
    await project.git("rm", "--quiet", "--force", "--cached", "-r", "src");
    assert.equal(await count("words"), 0);
  },
  { ".gitignore": "src/\n" },
);

indexedTest(
  "a write through a new hard link shows under both names",
  async ({ project, search }) => {
    fs.linkSync(project.path("src/b.txt"), project.path("lib/link.txt"));
    overwriteQuietly(project.path("lib/link.txt"), "fresh");
    assert.deepEqual(await search.grep("fresh"), ["lib/link.txt", "src/b.txt"]);
    overwriteQuietly(project.path("src/b.txt"), "later");
    assert.deepEqual(await search.grep("later"), ["lib/link.txt", "src/b.txt"]);
    overwriteQuietly(project.path("lib/link.txt"), "final");
    fs.rmSync(project.path("lib/link.txt"));
    assert.deepEqual(await search.grep("final"), ["src/b.txt"]);
  },
);

indexedTest(
  "a write through a hard link with an ignored name is seen",
  async ({ project, search }) => {
    fs.linkSync(project.path("src/b.txt"), project.path("lib/link.tmp"));
    project.write({ "lib/link.tmp": NEW });
    assert.deepEqual(await search.grep("fresh"), ["src/b.txt"]);
  },
  { ".gitignore": "*.tmp\n" },
);

test("a write through an older hard link outside the project is seen", async (t) => {
  const started = await startSearcher(t, { ...FILES, ".gitignore": "none\n" });
  if (!started) return;
  const { home, project, search } = started;
  fs.linkSync(project.path("src/b.txt"), home.outside.path("text"));
  fs.linkSync(project.path(".gitignore"), home.outside.path("rules"));
  await search.indexed();
  await t.test("in a searched file", async () => {
    overwriteQuietly(home.outside.path("text"), "fresh");
    assert.deepEqual(await search.grep("fresh"), ["src/b.txt"]);
  });
  await t.test("in an ignore file", async () => {
    home.outside.write({ rules: "lib/\n" });
    assert.deepEqual(await search.glob("d.txt"), []);
  });
});

indexedTest(
  "the index hides no match in marked, large or accented text",
  async ({ search }) => {
    assert.deepEqual(await search.grep("needle"), ["large.txt", "marked.txt", "wide.txt"]);
    assert.deepEqual(await search.grep("ÉCOLE NORMALE", { caseInsensitive: true }), ["fr.txt"]);
    assert.deepEqual(await search.grep("a@b|absent", { regex: true }), ["fr.txt"]);
  },
  {
    "wide.txt": Buffer.from(`\ufeff${padded("a needle")}`, "utf16le"),
    "marked.txt": `\ufeff${padded("needle")}`,
    "large.txt": `${OLD.repeat(40)}needle`,
    "fr.txt": padded("école normale a@b"),
  },
);

indexedTest(
  "a search without case folds the Kelvin sign and the long s",
  async ({ search }) => {
    for (const query of ["300 kelvin", "congress"]) {
      assert.deepEqual(await search.grep(query, { caseInsensitive: true }), ["old.txt"]);
    }
  },
  { "old.txt": padded("300 \u212aelvin\nCongre\u017fs") },
);

const watches = (count) => `echo ${count} > /proc/sys/user/max_inotify_watches`;

const WITHOUT_EVENTS = {
  "there are too few watches": watches(2),
  "no inotify instance is left": "echo 0 > /proc/sys/user/max_inotify_instances",
  "the file system is not known to send events": "mount -t ramfs none project",
};
for (const [why, setup] of Object.entries(WITHOUT_EVENTS)) {
  test(`searches scan when ${why}`, async (t) => {
    const started = await startSearcherAfter(t, setup, FILES);
    if (!started) return;
    for (let count = 0; count < 5; count++) assert.ok(await started.search.opensCanary());
    await assertSeesChanges(started);
    assert.ok(await started.search.opensCanary());
  });
}

test("searches scan once new folders have used up the watches", async (t) => {
  const started = await startSearcherAfter(t, watches(20), FILES);
  if (!started) return;
  const { project, search } = started;
  await search.indexed();
  const fill = (text) =>
    project.write(Object.fromEntries(numbered(30, (n) => [`more/${n}/f`, padded(text)])));
  for (const word of ["first", "second"]) {
    fill(word);
    assert.equal((await search.grep(word)).length, 30);
  }
  await assertSeesChanges(started);
  assert.ok(await search.opensCanary());
});

for (const type of ["tmpfs", "ramfs"]) {
  test(`a ${type} that is mounted in an indexed project is searched`, async (t) => {
    const started = await startSearcherAfter(t, "true", { "mount/under.txt": OLD });
    if (!started) return;
    const { project, search, inside } = started;
    await search.indexed();
    assert.equal((await inside(`mount -t ${type} none '${search.path}/mount'`)).code, 0);
    project.folder("mount").write(FILES);
    assert.equal((await search.grep("stale")).length, 4);
    await assertSeesChanges(started, "mount/");
    assert.equal((await inside(`umount '${search.path}/mount'`)).code, 0);
    assert.deepEqual(await search.grep("stale"), ["mount/under.txt"]);
  });
}
