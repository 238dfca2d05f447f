import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { startGateway } from "./support/gateway.mjs";
import { TESTS_ROOT } from "./support/home.mjs";
import { run } from "./support/processes.mjs";
import { assertBounded, assertError, linesOf, notesOf, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const each = (names, content) => Object.fromEntries(names.map((name) => [name, content]));
const fileOf = (match) => match.replace(/:\d+:.*/s, "");

/** A gateway on `files`; `grep` and `glob` search the project and give their lines, sorted. */
async function searcher(t, files) {
  const started = await startGateway(t, { files });
  const search = async (tool, input) =>
    linesOf(await started.tools.call(tool, { path: "project", ...input })).sort();
  return {
    ...started,
    grep: (query, more) => search("grep", { query, ...more }),
    glob: (pattern, more) => search("glob", { pattern, ...more }),
  };
}

test("grep takes its query literally, as a regex, or without case", async (t) => {
  const { grep, tools } = await searcher(t, {
    "a.js": "a.c\nabc\r\nÉCOLE abc abc",
    "src/b.ts": "ABC\n",
    "data.bin": "abc\0\0\0\x01",
  });
  assert.deepEqual(await grep("a.c"), ["a.js:1:a.c"]);
  assert.deepEqual(await grep("abc"), ["a.js:2:abc", "a.js:3:ÉCOLE abc abc"]);
  assert.deepEqual(await grep("^a.c$", { regex: true }), ["a.js:1:a.c", "a.js:2:abc"]);
  assert.deepEqual(await grep("école", { caseInsensitive: true }), ["a.js:3:ÉCOLE abc abc"]);
  assert.deepEqual(await grep("^abc$", { regex: true, caseInsensitive: true }), [
    "a.js:2:abc",
    "src/b.ts:1:ABC",
  ]);
  assert.deepEqual(await grep("c\\sabc\\sÉ", { regex: true }), []);

  const none = await tools.call("grep", { path: "project", query: "absent" });
  assert.match(none.text, /no match/i);
  const broken = await tools.failure("grep", { path: "project", query: "(a", regex: true });
  assertError(broken, "INVALID_ARGUMENTS", /\(a|missing \)/);
  assertError(await tools.failure("grep", { path: "absent", query: "a" }), "NOT_FOUND", /absent/);
});

test("grep filters files with include and exclude", async (t) => {
  const { grep } = await searcher(t, each(["a.js", "src/b.js", "src/c.ts", "lib/d.js"], "hit\n"));
  const found = async (filters) => (await grep("hit", filters)).map(fileOf);
  assert.deepEqual(await found({ include: ["*.js"] }), ["a.js", "lib/d.js", "src/b.js"]);
  assert.deepEqual(await found({ include: ["src/**"] }), ["src/b.js", "src/c.ts"]);
  assert.deepEqual(await found({ include: ["*.js"], exclude: ["lib/**", "a.*"] }), ["src/b.js"]);
});

test("grep shows each line of overlapping context once", async (t) => {
  const { tools } = await searcher(t, { "a.txt": "a\nb\nhit\nc\nhit\nd\ne\nf\n" });
  const input = { path: "project", query: "hit", contextBefore: 1, contextAfter: 2 };
  const lines = linesOf(await tools.call("grep", input));
  assert.deepEqual(
    lines.map((line) => line.replace(/^a\.txt[:-](\d+)[:-]/, "$1 ")),
    ["2 b", "3 hit", "4 c", "5 hit", "6 d", "7 e"],
  );
});

test("glob understands *, **, ?, classes and braces", async (t) => {
  const names = ["a.js", "b.ts", "src/c.js", "src/c1.js", "src/deep/d.js", "src/設計 メモ.md"];
  const { glob } = await searcher(t, each(names, ""));
  assert.deepEqual(await glob("**/*.js"), ["a.js", "src/c.js", "src/c1.js", "src/deep/d.js"]);
  assert.deepEqual(await glob("src/*.js"), ["src/c.js", "src/c1.js"]);
  assert.deepEqual(await glob("src/**/?.js"), ["src/c.js", "src/deep/d.js"]);
  assert.deepEqual(await glob("**/[ab].{js,ts}"), ["a.js", "b.ts"]);
  assert.deepEqual(await glob("src/?? *.md"), ["src/設計 メモ.md"]);
  assert.deepEqual(await glob("**/*.absent"), []);
});

test("results are bounded, the same each time, and say what was left out", async (t) => {
  const names = numbered(60, (n) => `d${n % 7}/f${n}.txt`);
  const { tools } = await searcher(t, each(names, `hit ${"x".repeat(200)}\n`.repeat(50)));
  for (const [tool, input] of Object.entries({ grep: { query: "hit" }, glob: { pattern: "**" } })) {
    const search = () => tools.call(tool, { path: "project", maxResults: 55, ...input });
    const result = await search();
    assert.equal(linesOf(result).length, 55);
    assert.match(notesOf(result), /maxResults/);
    assert.deepEqual(linesOf(await search()), linesOf(result));
  }
  const large = await tools.call("grep", { path: "project", query: "hit", maxResults: 2000 });
  assertBounded(large);
  assert.notEqual(notesOf(large), "");
});

test("a search neither loops on links nor waits on a pipe", async (t) => {
  const { grep, project } = await searcher(t, { "src/a.txt": "hit\n" });
  fs.symlinkSync("..", project.path("src/up"));
  fs.symlinkSync("nowhere", project.path("dangling"));
  project.gate(t);
  assert.deepEqual(await grep("hit"), ["src/a.txt:1:hit"]);
});

test("a search sees what changed since the last one", async (t) => {
  const { glob, grep, project } = await searcher(t, each(["a.txt", "b.txt", "c.txt"], "hit\n"));
  await project.initRepository();
  assert.equal((await grep("hit")).length, 3);
  fs.rmSync(project.path("a.txt"));
  project.write({ "b.txt": "mis\n", "new/d.txt": "hit\n", "e.txt": "hit\n", ".gitignore": "e.*" });
  assert.deepEqual((await grep("hit")).map(fileOf), ["c.txt", "new/d.txt"]);
  assert.deepEqual(await glob("**/*.txt"), ["b.txt", "c.txt", "new/d.txt"]);
});

test("S1: dot folders are searched, but not .git", async (t) => {
  const workflow = ".github/workflows/ci.yml";
  const { glob, grep, project } = await searcher(t, { [workflow]: "NEEDLE\n" });
  await project.initRepository();
  project.write({ ".git/inside.yml": "NEEDLE\n" });
  assert.deepEqual(await glob(".github/workflows/*.yml"), [workflow]);
  for (const includeIgnored of [false, true]) {
    assert.deepEqual(await glob("**/*.yml", { includeIgnored }), [workflow]);
    assert.deepEqual(await grep("NEEDLE", { includeIgnored }), [`${workflow}:1:NEEDLE`]);
  }
});

test("S2: a search says that ignore rules applied, and how to lift them", async (t) => {
  const files = { ".gitignore": "*.log\nout/\n", "app.log": "NEEDLE\n", "out/a.js": "built\n" };
  const { glob, grep, project, tools } = await searcher(t, files);
  await project.initRepository();

  const searches = { grep: { query: "NEEDLE" }, glob: { pattern: "*.log" } };
  for (const [tool, input] of Object.entries(searches)) {
    const result = await tools.call(tool, { path: "project", ...input });
    assert.deepEqual(linesOf(result), []);
    assert.match(notesOf(result), /includeIgnored/);
  }
  assert.deepEqual(await grep("NEEDLE", { includeIgnored: true }), ["app.log:1:NEEDLE"]);
  assert.deepEqual(await glob("*.log", { includeIgnored: true }), ["app.log"]);
  assert.deepEqual(await grep("NEEDLE", { path: "project/app.log" }), ["app.log:1:NEEDLE"]);
  assert.deepEqual(await grep("built", { path: "project/out" }), ["a.js:1:built"]);
});

test("S3: grep shows a short window of a huge line, around the match", async (t) => {
  const half = "語".repeat(850_000);
  const { grep } = await searcher(t, { "bundle.js": `${half}NEEDLE${half}` });
  for (const regex of [false, true]) {
    const lines = await grep("NEEDLE", { regex });
    assert.equal(lines.length, 1);
    assert.match(lines[0], /^bundle\.js:1:[^\ufffd]{0,500}語NEEDLE語[^\ufffd]{0,500}$/);
  }
});

const RULES = {
  ".gitignore": [
    ["# comment", "*.log", "!keep.log", "/root-only", "out/", "!out/back", "docs/*.html"],
    ["**/gen/*.c", "a/**/z", "cache/**", "!cache/kept", "tmp?", "[xy].o", "[!a-m].s"],
    ["[[:digit:]].n", "\\#hash", "\\!bang", "space\\ ", "padded   ", "{p,q}.b", "Case", "m**n"],
    ["only/*", "!only/this/", "broken[", "star\\*"],
  ]
    .flat()
    .join("\n"),
  "sub/.gitignore": "\ufeff!*.log\r\n/local\r\ndeep/file\r\n",
  ".git/info/exclude": "excluded\nkeep.log\n",
  "../.config/git/ignore": "*.swp\n",
};
const CANDIDATES = [
  ["# comment", "a.log", "keep.log", "lib/b.log", "sub/c.log", "root-only", "sub/root-only"],
  ["out/a", "out/back", "sub/out/a", "lib/out", "docs/a.html", "docs/in/a.html", "sub/docs/a.html"],
  ["gen/a.c", "sub/gen/a.c", "gen/in/a.c", "a/z", "a/b/c/z", "sub/a/z", "cache/a", "cache/kept"],
  ["tmp1", "tmp12", "x.o", "z.o", "b.s", "z.s", "1.n", "a.n", "#hash", "!bang", "space ", "space"],
  ["padded", "p.b", "{p,q}.b", "Case", "lib/case", "moon", "m/n", "only/a", "only/this/a"],
  ["broken[", "star*", "stars", "sub/local", "sub/in/local", "local", "sub/deep/file"],
  ["deep/file", "excluded", "sub/excluded", "a.swp", "node_modules/a.js", "build/a", "dist/a"],
].flat();

/** Checks grep and glob in each folder against the files that git itself does not ignore. */
async function assertSearchesLikeGit({ glob, grep, project }, folders) {
  for (const folder of folders.map((name) => project.folder(name))) {
    const path = folder.root;
    const listed = await folder.gitNames("ls-files", "--cached", "--others", "--exclude-standard");
    assert.deepEqual(await glob("**/*", { path }), listed);
    assert.deepEqual(
      (await grep("NEEDLE", { path })).map(fileOf).sort(),
      listed.filter((name) => !name.endsWith(".gitignore")),
    );
  }
}

test("grep and glob ignore exactly what git ignores", async (t) => {
  const started = await searcher(t, {});
  await started.project.initRepository();
  started.project.write({ ...RULES, ...each(CANDIDATES, "NEEDLE\n") });
  await assertSearchesLikeGit(started, [".", "sub", "docs"]);
});

test("as in git, a tracked file is searched even if a rule matches it", async (t) => {
  const started = await searcher(t, each(["tracked.log", "out/tracked"], "NEEDLE\n"));
  await started.project.initRepository();
  started.project.write({ ".gitignore": "*.log\nout/\n", ...each(["a.log", "out/a"], "NEEDLE\n") });
  await assertSearchesLikeGit(started, ["."]);
});

test("on an installed node_modules, grep and glob agree with GNU grep and find", async (t) => {
  const { glob, grep, home } = await searcher(t, {});
  const path = join(TESTS_ROOT, "node_modules");
  const everything = { path, includeIgnored: true, maxResults: 2000 };
  const reference = async (program, ...args) => {
    const { stdout } = await run(program, args, { env: home.env, cwd: path });
    const lines = stdout.split("\n").filter(Boolean);
    assert.ok(lines.length > 50, `${program} found only ${lines.length}`);
    return lines.sort();
  };
  const places = (lines) => lines.map((line) => /^.*?:\d+:/.exec(line)[0]);

  assert.deepEqual(
    await glob("**/package.json", everything),
    await reference("find", ".", "-name", "package.json", "-printf", "%P\n"),
  );
  const query = "class [A-Za-z]+ extends Error";
  assert.deepEqual(
    places(await grep(query, { ...everything, regex: true, include: ["*.js", "*.ts"] })),
    places(await reference("grep", "-rnIE", "--include=*.js", "--include=*.ts", query)),
  );
});
