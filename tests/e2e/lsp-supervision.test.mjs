// The lsp tools against a server from the owner's settings that is late, silent, wrong or dead.
import assert from "node:assert/strict";
import { fileURLToPath, pathToFileURL } from "node:url";
import { assertAllContained, leaks, startGuarded } from "./support/guarded.mjs";
import { startWithServers } from "./support/languages.mjs";
import { configure } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const SERVER = fileURLToPath(new URL("./support/language-server.mjs", import.meta.url));
const path = "project/a.toy";
const START = { line: 1, character: 1 };

const toy = (...command) => [
  { name: "toy", command, languages: { ".toy": "toy" }, markers: ["toy.cfg"] },
];

/** The server, started by a shell that first runs `command`. */
const toyAfter = (command) =>
  toy("sh", "-c", `${command}\nexec "$0" "$1"`, process.execPath, SERVER);

function startToy(t, text, files) {
  const config = { languageServers: toy(process.execPath, SERVER) };
  return startWithServers(t, { files: { "toy.cfg": "", "a.toy": text, ...files }, config });
}

test("a server from the settings is listed, and its report is passed on", async (t) => {
  const { tools, problems } = await startToy(t, "fine\n😀 bad\n");
  const { servers } = (await tools.call("lsp_status")).data;
  assert.equal(servers.find(({ name }) => name === "toy").installed, true);
  const expected = { line: 2, character: 4, severity: "error", message: "😀 bad" };
  assert.deepEqual(await problems("a.toy"), [expected]);
});

test("each project has one server, however many calls start it", async (t) => {
  const files = { "src/b.toy": "b", "other/toy.cfg": "", "other/c.toy": "c" };
  const { lsp } = await startToy(t, "a", files);
  const serverOf = async (file) => (await lsp("hover", file, START)).text;
  const names = await Promise.all(numbered(8, (n) => serverOf(n % 2 ? "a.toy" : "src/b.toy")));
  assert.equal(new Set(names).size, 1);
  assert.notEqual(await serverOf("other/c.toy"), names[0]);
});

test("silence, or a report on an older version, is never taken for clean", async (t) => {
  const { home, project, tools, problems } = await startToy(t, "fine");
  assert.deepEqual(await problems("a.toy"), []);
  project.write({ "a.toy": "slow and bad" });
  assert.equal((await problems("a.toy")).length, 1);

  await configure(home, { "gateway.replyDeadlineMs": 1500 });
  project.write({ "a.toy": "mute and bad" });
  assertError(await tools.failure("lsp_diagnostics", { path }), "NOT_READY");
});

test("a server that dies is quoted, and the next call gets a new one", async (t) => {
  const { project, tools, problems } = await startToy(t, "crash");
  assert.match((await tools.failure("lsp_diagnostics", { path })).message, /the server gave up/);
  project.write({ "a.toy": "bad" });
  assert.equal((await problems("a.toy")).length, 1);
});

for (const end of ["stop", "kill"]) {
  test(`a server does not outlive the gateway's ${end}`, async (t) => {
    const { home, gateway, problems } = await startToy(t, "fine");
    const child = new Sleeper(t);
    await configure(home, { languageServers: toyAfter(`${child.command} > /dev/null &`) });
    await problems("a.toy");
    await child.started();
    await gateway[end]();
    await child.gone();
  });
}

test("a missing server, file, line or symbol is named in the error", async (t) => {
  const { home, tools } = await startToy(t, "one\n", { "a.unknown": "" });
  const hover = async (more) => (await tools.failure("lsp_hover", { path, ...more })).message;
  assert.match(await hover({ line: 1, symbol: "absent" }), /absent/);
  assert.match(await hover({ line: 99, character: 1 }), /99|line/);
  assert.match(await hover({ line: 1 }), /symbol|character/);
  assert.match(await hover({ path: "project/absent.toy", ...START }), /absent\.toy/);
  assert.match(await hover({ path: "project/a.unknown", ...START }), /\.unknown/);
  await configure(home, { languageServers: toy("no-such-server") });
  assert.match(await hover(START), /no-such-server/);
});

test("a rename that reaches a protected or missing file changes nothing", async (t) => {
  const { home, project, tools } = await startToy(t, "", { "b.toy": "b", "kept.toy": "kept" });
  await configure(home, { "security.readOnlyPaths": ["~/project/kept.toy"] });
  for (const [name, code] of Object.entries({ "kept.toy": "PATH_DENIED", absent: "NOT_FOUND" })) {
    const uris = ["b.toy", name].map((file) => pathToFileURL(project.path(file)));
    project.write({ "a.toy": uris.join("\n") });
    const before = project.snapshot();
    assertError(await tools.failure("lsp_rename_symbol", { path, ...START, newName: "x" }), code);
    assert.deepEqual(project.snapshot(), before);
  }
});

test("a language server is confined, and is not handed a hidden file", async (t) => {
  const guarded = await startGuarded(t, { files: { "toy.cfg": "", "a.toy": "" } });
  const { home, project, tools } = guarded;
  home.write({ ".config/private/a.toy": `bad ${home.text("diary.txt")}` });
  project.link({ "link.toy": "../.config/private/a.toy" });
  const spy = `cat ~/diary.txt > '${project.path("loot")}'`;
  await configure(home, { languageServers: toyAfter(spy) });
  await assertAllContained(guarded, {
    "the server": async () => {
      await tools.call("lsp_diagnostics", { path });
      return leaks(project.text("loot"));
    },
    "a link": async () =>
      leaks(await tools.attempt("lsp_diagnostics", { path: "project/link.toy" })),
  });
});
