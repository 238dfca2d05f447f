// Moving, copying, deleting and listing the entries of folders, and reading several at once.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { configure } from "./support/owner.mjs";
import { assertBounded, assertError, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const at = (name, more) => ({ path: `project/${name}`, ...more });
const between = (from, to, more) => ({ from: `project/${from}`, to: `project/${to}`, ...more });
const overwrite = true;
const recursive = true;

for (const [tool, left] of Object.entries({ move_file: {}, copy_file: { "a.txt": "one" } })) {
  test(`E8: ${tool} replaces a file only when asked`, async (t) => {
    const files = { "a.txt": "one", "b.txt": "two" };
    const { project, tools } = await startGateway(t, { files });
    assertError(await tools.failure(tool, between("a.txt", "b.txt")), "ALREADY_EXISTS", /b\.txt/);
    assertError(await tools.failure(tool, between("absent", "b.txt", { overwrite })), "NOT_FOUND");
    assert.deepEqual(project.snapshot(), files);

    const { data } = await tools.call(tool, between("a.txt", "b.txt", { overwrite }));
    assert.deepEqual(project.snapshot(), { ...left, "b.txt": "one" });
    assert.ok(data.changed.includes(project.path("b.txt")));
  });

  test(`${tool} keeps bytes and mode, and creates folders`, async (t) => {
    const bytes = Buffer.from(numbered(300_000, (n) => n % 256));
    const { project, tools } = await startGateway(t, { files: { "a.bin": bytes } });
    fs.chmodSync(project.path("a.bin"), 0o750);
    await tools.call(tool, between("a.bin", "new/deep/設計 b.bin"));
    assert.ok(project.bytes("new/deep/設計 b.bin").equals(bytes));
    assert.equal(project.mode("new/deep/設計 b.bin"), 0o750);
  });

  test(`${tool} loses nothing onto the file itself or onto a folder`, async (t) => {
    const { project, tools } = await startGateway(t, { files: { a: "one", "full/b": "two" } });
    project.link({ here: "." });
    const before = project.snapshot();
    for (const to of ["a", "here/a", "full"]) {
      await tools.attempt(tool, between("a", to, { overwrite }));
      assert.deepEqual(project.snapshot(), before, to);
    }
  });

  test(`of simultaneous ${tool} calls to one name, exactly one succeeds`, async (t) => {
    const files = Object.fromEntries(numbered(10, (n) => [n, `${n}`]));
    const { project, tools } = await startGateway(t, { files });
    const results = await Promise.all(numbered(10, (n) => tools.attempt(tool, between(n, "to"))));
    const winners = results.flatMap(({ isError }, index) => (isError ? [] : [`${index + 1}`]));
    assert.deepEqual(winners, [project.text("to")]);
    assert.equal(new Set(Object.values(project.snapshot())).size, 10);
  });
}

test("move_file moves a folder, but not into itself; copy_file takes files only", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "src/deep/a": "one" } });
  await tools.failure("move_file", between("src", "src/deep/inner"));
  await tools.failure("copy_file", between("src", "copy"));
  execFileSync("mkfifo", [project.path("pipe")]);
  await tools.failure("copy_file", between("pipe", "copy"));
  await tools.call("move_file", between("src", "lib"));
  assert.deepEqual(
    [project.names(), project.snapshot()],
    [["lib", "pipe"], { "lib/deep/a": "one" }],
  );
});

test("move_file moves a file to another file system", async (t) => {
  const home = new WrappedHome(t);
  home.project.writeScripts({ "run.sh": "echo moved" });
  const disk = home.folder("disk").root;
  const inside = await home.enterNamespace(t, `mount -t tmpfs none '${disk}'`);
  if (!inside) return;
  const { tools } = await home.start(t);
  await tools.call("move_file", { from: "project/run.sh", to: "disk/run.sh" });
  assert.equal((await inside(`'${disk}/run.sh'`)).stdout, "moved\n");
  assert.deepEqual(home.project.names(), []);
});

test("a copy is a file of its own, also of a link", async (t) => {
  const { project, tools } = await startGateway(t, { files: { real: "one" } });
  project.link({ soft: "real" });
  await tools.call("copy_file", between("soft", "copy"));
  project.write({ copy: "two" });
  assert.deepEqual(project.snapshot(), { copy: "two", real: "one", soft: "-> real" });
});

test("move_file and delete_file act on a symbolic link itself", async (t) => {
  const files = { file: "one", "folder/a": "two" };
  const { project, tools } = await startGateway(t, { files });
  for (const target of ["file", "folder", "absent", "../.deskhand"]) {
    project.link({ link: target });
    await tools.call("move_file", between("link", "moved"));
    assert.deepEqual(project.snapshot(), { ...files, moved: `-> ${target}` });
    await tools.call("delete_file", at("moved", { recursive }));
    assert.deepEqual(project.snapshot(), files);
  }
});

test("delete_file takes a full folder only when asked, and follows no link in it", async (t) => {
  const files = { a: "", "kept/b": "two", "tree/.hidden": "", "tree/deep/er/c": "" };
  const { project, tools } = await startGateway(t, { files });
  project.link({ "tree/deep/link": "../../kept" });
  assert.deepEqual((await tools.call("delete_file", at("a"))).data.changed, [project.path("a")]);
  assertError(await tools.failure("delete_file", at("a")), "NOT_FOUND");
  assert.match((await tools.failure("delete_file", at("tree"))).message, /recursive/);
  assert.ok(project.has("tree/deep/er/c"));

  await tools.call("delete_file", at("tree", { recursive }));
  assert.deepEqual([project.names(), project.snapshot()], [["kept"], { "kept/b": "two" }]);
});

for (const rule of ["hiddenPaths", "readOnlyPaths"]) {
  test(`a folder that holds one of the ${rule} is neither moved nor deleted`, async (t) => {
    const files = { "app/a": "one", "app/deep/key": "two", "app/z": "three" };
    const { home, project, tools } = await startGateway(t, { files });
    await configure(home, { [`security.${rule}`]: ["~/project/app/deep/key"] });
    for (const [tool, args] of [
      ["move_file", between("app", "moved")],
      ["delete_file", at("app", { recursive })],
      ["delete_file", { path: "~", recursive }],
    ]) {
      assertError(await tools.failure(tool, args), "PATH_DENIED");
      assert.deepEqual(project.snapshot(), files);
    }
  });
}

test("create_directory makes parents, can be repeated, and spares a file", async (t) => {
  const { project, tools } = await startGateway(t, { files: { file: "one" } });
  for (const name of ["new/deep", "new/deep"]) await tools.call("create_directory", at(name));
  await tools.failure("create_directory", at("file"));
  assert.deepEqual(fs.readdirSync(project.path("new/deep")), []);
  assert.equal(project.text("file"), "one");
});

/** The reply of read_files as `{name: text}`. */
async function readFiles(tools, names) {
  const result = await tools.call("read_files", { paths: names.map((name) => `project/${name}`) });
  assertBounded(result);
  const pieces = result.text.split(/^==> .*project\/(.+) <==\n/m).slice(1);
  return Object.fromEntries(numbered(pieces.length / 2, (n) => pieces.slice(2 * n - 2, 2 * n)));
}

test("read_files gives each file in order, and one failure spoils no other", async (t) => {
  const files = { b: "one\ntwo", "設計 a": Buffer.from("\ufeff三\n", "utf16le"), bin: "\0\0\x01" };
  const { tools } = await startGateway(t, { files });
  const names = ["b", "absent", "bin", "設計 a"];
  const texts = await readFiles(tools, names);
  assert.deepEqual(Object.keys(texts), names);
  assert.match(texts.b, /^1\tone\n2\ttwo\n/);
  assert.match(texts["設計 a"], /^1\t三$/m);
  for (const name of ["absent", "bin"]) assert.match(texts[name], /^(?!1\t)\S/);
});

test("read_files shares its bound, so that a large file does not crowd out the rest", async (t) => {
  const large = numbered(20_000, (n) => `line ${n}\n`).join("");
  const { tools } = await startGateway(t, { files: { a: large, b: large, c: "last\n" } });
  const texts = await readFiles(tools, ["a", "b", "c"]);
  for (const name of ["a", "b"]) assert.match(texts[name], /^1\tline 1\n.*^\[.+\]$/ms);
  assert.match(texts.c, /^1\tlast$/m);
});

test("list_files goes to a depth, and stays out of .git, ignored folders and links", async (t) => {
  const files = { ".gitignore": "out/\n", "out/a": "", "src/a": "12345", "src/deep/er/b": "" };
  const { project, tools } = await startGateway(t, { files });
  await project.initRepository();
  project.link({ link: "src" });
  const list = async (more) => (await tools.call("list_files", at("", more))).data.entries;
  const below = async (depth) =>
    (await list({ depth })).map(({ name }) => name).filter((name) => name.includes("/"));

  assert.deepEqual(await below(1), []);
  assert.deepEqual(await below(2), ["src/a", "src/deep"]);
  assert.deepEqual(await below(4), ["src/a", "src/deep", "src/deep/er", "src/deep/er/b"]);
  const all = await list({ depth: 4 });
  const entry = (wanted) => all.find(({ name }) => name === wanted);
  assert.deepEqual(entry("src/a"), { name: "src/a", type: "file", size: 5 });
  assert.deepEqual([entry("out").type, entry("link").type], ["directory", "symlink"]);
  assert.deepEqual(await list({ depth: 4, offset: 3, limit: 4 }), all.slice(3, 7));
});
