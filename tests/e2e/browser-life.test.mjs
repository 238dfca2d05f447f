// Chromium's process: crashes, hangs, its end, and the lasting profile.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { assertShows, browsing, chromiumsOf, listenersOf, Visitor } from "./support/browser.mjs";
import { configure, filesBelow } from "./support/owner.mjs";
import { isAlive, killIfAlive } from "./support/processes.mjs";
import { assertError } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { until } from "./support/test.mjs";

const COUNTER = `<button onclick="this.textContent = 'Hit'">Go</button>`;

browsing("surviving the browser", {}, async (t, started) => {
  const { home, gateway, site, visitor } = started;
  const assertWorks = async (who = visitor) => {
    await who.show(COUNTER);
    assertShows(await who.act("click", "button"), '+ [button "Hit"]');
  };
  const killDuringCall = async (victims) => {
    const { url, asked } = site.hold();
    await visitor.show(COUNTER);
    const waiting = visitor.failure("evaluate", { script: `fetch("${url}")` });
    await asked;
    for (const { pid } of victims(chromiumsOf(gateway))) killIfAlive(pid);
    return waiting;
  };

  await t.test("it starts on first use, and listens on no port", async () => {
    assert.deepEqual(chromiumsOf(gateway), []);
    await assertWorks();
    const all = chromiumsOf(gateway);
    assert.match(all[0].command, /--remote-debugging-pipe/);
    assert.doesNotMatch(all[0].command, /--no-sandbox/);
    assert.notDeepEqual(listenersOf(process.pid), []);
    assert.deepEqual(listenersOf(all[0].pid), []);
  });

  await t.test("a crash of the tab is reported, and the next page opens", async () => {
    const renderers = (all) => all.filter(({ command }) => command.includes("--type=renderer"));
    assertError(await killDuringCall(renderers), "BROWSER", /crashed/, /browser_open/);
    assertError(await visitor.failure("snapshot"), "BROWSER", /crashed/);
    assertShows(await visitor.open("reload"), '[button "Go"]');
    await assertWorks();
  });

  await t.test("a crash of the browser is reported, and the next page opens", async () => {
    const before = chromiumsOf(gateway);
    assert.match((await killDuringCall((all) => all.slice(0, 1))).message, /browser_open/);
    assert.match((await visitor.failure("snapshot")).message, /browser_open/);
    await assertWorks();
    await until("the old processes are gone", () => !before.some(({ pid }) => isAlive(pid)));
  });

  await t.test("a page that hangs holds up no other conversation, and can be left", async () => {
    await visitor.show(`<button onclick="for (;;);">Spin</button>`);
    await configure(home, { "gateway.replyDeadlineMs": 1500 });
    const stuck = await visitor.failure("act", { action: "click", target: "button" });
    await configure(home, { "gateway.replyDeadlineMs": 40_000 });
    assert.match(stuck.message, /browser_close/);
    await assertWorks(new Visitor(started, "other"));
    await visitor.call("close");
    await assertWorks();
  });

  await t.test("a script that never ends is stopped, and the page goes on", async () => {
    await configure(home, { "gateway.replyDeadlineMs": 1500 });
    const stopped = await visitor.failure("evaluate", { script: "for (;;);" });
    await configure(home, { "gateway.replyDeadlineMs": 40_000 });
    assertError(stopped, "DEADLINE");
    assertShows(await visitor.snapshot(), '[button "Hit"]');
  });

  await t.test("a server that never answers does not cost the tab", async () => {
    await configure(home, { "gateway.replyDeadlineMs": 1000 });
    await visitor.failure("open", { url: site.hold().url });
    await configure(home, { "gateway.replyDeadlineMs": 40_000 });
    await assertWorks();
  });

  await t.test("no process and no profile is left after the gateway stops", async () => {
    const running = chromiumsOf(gateway);
    const profile = /--user-data-dir=(\S+)/.exec(running[0].command)[1];
    const exists = () => home.has(profile.slice(home.root.length));
    assert.ok(exists());
    await gateway.stop();
    await until("Chromium has ended", () => !running.some(({ pid }) => isAlive(pid)));
    assert.equal(exists(), false);
  });
});

browsing("the lasting profile is the owner's choice, and keeps a login", {}, async (_, started) => {
  const { home, project, gateway, site, visitor } = started;
  const login = site.add((response) =>
    response.setHeader("Set-Cookie", "user=ada; Max-Age=9999").end("Signed in"),
  );
  const account = site.add((response, { headers }) => response.end(headers.cookie ?? "Stranger"));
  const lasting = { useLoginProfile: true };
  const off = await visitor.failure("open", { url: login, ...lasting });
  assertError(off, "NOT_READY", /browser\.lastingProfile/);

  await configure(home, { "browser.lastingProfile": true });
  await visitor.open(login, lasting);
  await gateway.restart();
  assertShows(await visitor.open(account), "Stranger");
  assertShows(await visitor.open(account, lasting), "user=ada");
  project.write({ "a.html": "A" });
  assertError(await visitor.failure("open", { url: project.path("a.html") }), "PATH_DENIED");

  const cookies = filesBelow(home.path(".deskhand")).find((path) => {
    return path.endsWith("/Cookies") && !path.includes("/profile/");
  });
  assert.ok(cookies);
  const shell = new Shell(gateway.tools, project);
  assert.equal(await shell.output(`test -e '${cookies}' || echo absent`), "absent\n");
  assertError(await gateway.tools.failure("read", { path: cookies }), "PATH_DENIED");

  await configure(home, { "browser.lastingProfile": false });
  assertError(await visitor.failure("snapshot"), "NOT_READY", /owner/);
  assertShows(await visitor.open(account), "Stranger");
});

browsing("Chromium's launcher runs nothing that a caller has planted", {}, async (_, started) => {
  const { home, project, visitor } = started;
  project.write({
    "bin/uname": `#!/bin/sh\n: > '${project.path("ran")}'\nexec /usr/bin/uname "$@"\n`,
  });
  chmodSync(project.path("bin/uname"), 0o755);
  await configure(home, { "shell.path": `${project.path("bin")}:${home.env.PATH}` });
  assertShows(await visitor.show("Shown"), "Shown");
  assert.equal(project.has("ran"), false);
});
