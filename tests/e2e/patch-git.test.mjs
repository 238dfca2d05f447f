// Git as the judge: applying its diff of two trees to the first must give the second.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { TESTS_ROOT } from "./support/home.mjs";
import { patcher } from "./support/patching.mjs";
import { Random } from "./support/random.mjs";
import { numbered } from "./support/results.mjs";
import { test, unavailable } from "./support/test.mjs";

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const ROUNDS = 25;
const COMMITS_PER_TEST = 25;

const NAMES = [
  ["a", "b/a", "b/b/c.txt", "src/main.c", "src/deep/er/x.h", ".dot", "-dash", "dev/null", "swap"],
  ["two words.txt", "trailing ", "a b/c d", "x b/y", 'say "hi"', "back\\slash", "tab\there"],
  ["line\nbreak", "設計 メモ.md", "caf\u00e9", "cafe\u0301", "😀", "*?[", "~", "swap/inner"],
].flat();
const LINES = [
  ["", "", "}", "}", "same", "same ", "  same", "\tsame", "語 😀", "form\ffeed", "lone\rreturn"],
  ["-- a/a", "++ b/a", "@@ -1 +1 @@", "diff --git a/a b/a", "\\ No newline at end of file"],
  ["*** Begin Patch", "*** End Patch", "- ", "Binary files a and b differ"],
].flat();
const ENDINGS = [["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]];

function randomLines(random, most, endings) {
  const words = () => (random.oneIn(2) ? random.pick(LINES) : `line ${random.below(1000)}`);
  return random.some(most, () => words() + random.pick(endings));
}

function randomEntry(random) {
  if (random.oneIn(7)) return { target: random.pick(["a", "b", "absent", "two words.txt"]) };
  const endings = random.pick(ENDINGS);
  const [executable, unended, marked] = [4, 4, 8].map((count) => random.oneIn(count));
  return { endings, executable, unended, marked, lines: randomLines(random, 30, endings) };
}

function changedEntry(random, entry) {
  if (entry.target || random.oneIn(8)) return randomEntry(random);
  const lines = [...entry.lines];
  random.some(3, () => {
    const added = randomLines(random, 3, entry.endings);
    lines.splice(random.below(lines.length + 1), random.below(3), ...added);
  });
  const flip = (key) => entry[key] !== random.oneIn(6);
  return { ...entry, lines, executable: flip("executable"), unended: flip("unended") };
}

/** Two related trees, as maps from a name to an entry. */
function randomTrees(random) {
  const before = new Map(random.some(12, () => [random.pick(NAMES), randomEntry(random)]));
  const after = new Map(random.some(2, () => [random.pick(NAMES), randomEntry(random)]));
  for (const [name, entry] of before) {
    const places = random.pick([[name], [name], [name], [], [null], [name, null]]);
    for (const place of places) {
      after.set(place ?? random.pick(NAMES), random.oneIn(4) ? entry : changedEntry(random, entry));
    }
  }
  return [before, after];
}

function empty(project) {
  for (const name of project.names().filter((name) => name !== ".git")) {
    fs.rmSync(project.path(name), { recursive: true });
  }
}

function layOut(project, tree) {
  empty(project);
  for (const [name, { target, lines, executable, unended, marked }] of tree) {
    if (tree.has(`${name}/inner`)) continue; // The name is a folder in this tree.
    if (target) {
      project.link({ [name]: target });
      continue;
    }
    const text = (marked ? "\ufeff" : "") + lines.join("");
    project.write({ [name]: unended ? text.replace(/\r?\n$/, "") : text });
    fs.chmodSync(project.path(name), executable ? 0o755 : 0o644);
  }
}

async function treeOf(project) {
  await project.git("add", "--all", "--force");
  return (await project.git("write-tree")).trim();
}

async function assertTree(project, expected, context) {
  const actual = await treeOf(project);
  if (actual === expected) return;
  const difference = await project.git("diff", expected, actual);
  assert.fail(`${context}\nThe result differs by: ${JSON.stringify(difference.slice(0, 3000))}`);
}

for (const options of [
  ["--find-renames"],
  ["--no-renames", "--unified=0"],
  ["--find-copies-harder", "--unified=1"],
  ["--break-rewrites", "--no-renames", "--patience"],
]) {
  test(`git diff ${options.join(" ")} turns one random tree into the other`, async (t) => {
    const { project, tools } = await patcher(t);
    await project.initRepository();
    for (const seed of numbered(ROUNDS, (round) => `${options[0]} ${round}`)) {
      const random = new Random(seed);
      const [before, after] = randomTrees(random);
      layOut(project, after);
      const wanted = await treeOf(project);
      layOut(project, before);
      const quoting = ["-c", `core.quotePath=${random.oneIn(2)}`];
      const patch = await project.git(
        ...quoting,
        "diff",
        ...options,
        await treeOf(project),
        wanted,
      );
      if (!patch) continue;

      const { isError, text } = await tools.attempt("apply_patch", { cwd: "project", patch });

      assert.ok(!isError, `seed "${seed}": ${text}\n${patch}`);
      await assertTree(project, wanted, `seed "${seed}":\n${patch}`);
    }
  });
}

/** What git prints about this checkout, as lines; none if the sources came without a history. */
function askCheckout(...args) {
  const options = { cwd: TESTS_ROOT, env: { PATH: process.env.PATH }, stdio: "pipe" };
  try {
    const output = execFileSync("git", ["-c", "safe.directory=*", ...args], options);
    return output.toString().trim().split("\n");
  } catch {
    return [];
  }
}

// The oldest commits of a shallow clone are listed without a parent, and so replay from nothing.
const history = askCheckout("rev-list", "--no-merges", "--reverse", "--parents", "HEAD");
const [objects] = askCheckout("rev-parse", "--path-format=absolute", "--git-path", "objects");

async function replay({ project, apply }, commit, parent = EMPTY_TREE) {
  await project.git("read-tree", "--reset", "-u", parent);
  const counts = await project.gitNames("diff", "--numstat", "--no-renames", parent, commit);
  const binaries = counts.filter((line) => line.startsWith("-\t")).map((line) => line.slice(4));
  const only = (magic) => ["--", ...binaries.map((name) => `:(${magic})${name}`)];

  const patch = await project.git("diff", parent, commit, ...only("literal,exclude"));
  if (patch) await apply(patch);

  if (binaries.length > 0) await project.git("restore", `--source=${commit}`, ...only("literal"));
  const wanted = (await project.git("rev-parse", `${commit}^{tree}`)).trim();
  await assertTree(project, wanted, `commit ${commit}`);
}

for (let first = 0; first < Math.max(history.length, 1); first += COMMITS_PER_TEST) {
  test(`this repository's commits from number ${first + 1} replay to git's own trees`, async (t) => {
    if (history.length === 0) return unavailable(t, "the sources are not a git checkout");
    const started = await patcher(t);
    await started.project.initRepository();
    started.project.write({ ".git/objects/info/alternates": `${objects}\n` });
    for (const line of history.slice(first, first + COMMITS_PER_TEST)) {
      await replay(started, ...line.split(" "));
    }
  });
}
