// The panels, in Chromium, behind the official MCP Apps host bridge.
import assert from "node:assert/strict";
import { Site } from "./support/browser.mjs";
import { browserTest, STRICT } from "./support/dashboard.mjs";
import {
  assertAccessible,
  assertInert,
  button,
  item,
  MARKUP,
} from "./support/dashboard-browser.mjs";
import { startPanels } from "./support/dashboard-panels.mjs";
import { approving, asked } from "./support/owner.mjs";
import { HttpServer } from "./support/servers.mjs";
import { PIXEL } from "./support/servers-fixture.mjs";

browserTest(
  "only show_panel opens a panel, which follows the host's theme and protocol",
  async (t) => {
    const { page, listed, resource, shell, show } = await startPanels(t);
    const withPanel = listed.filter(({ _meta }) => _meta?.ui?.resourceUri);
    assert.deepEqual(
      withPanel.map(({ name }) => name),
      ["show_panel"],
    );
    assert.equal(withPanel[0]._meta["openai/outputTemplate"], resource.uri);
    assert.equal(resource.mimeType, "text/html;profile=mcp-app");
    assert.ok(resource.text.length < 64 * 1024, "the panel has grown");

    await shell.start("read -r _");
    const panel = await show({}, "dark");
    await panel.getByText("Jobs running 1").waitFor();
    await panel.getByText("Mode Open").waitFor();
    const hasScheme = (it) => getComputedStyle(document.body).colorScheme === it;
    assert.ok(await panel.evaluate(hasScheme, "dark"));
    await page.evaluate(() => globalThis.bridge.setHostContext({ theme: "light" }));
    await panel.waitForFunction(hasScheme, "light");
    await assertAccessible(panel, "home");

    await button(panel, "Approvals").click();
    await panel.getByText("No request is waiting").waitFor();
    await panel.waitForFunction(() => Math.abs(innerHeight - document.body.offsetHeight) <= 1);
    assert.deepEqual(await page.evaluate(() => globalThis.bridge.teardownResource({})), {});
    assert.equal(await panel.getByRole("button").count(), 0);
  },
);

browserTest("a panel shows a request, links to it and denies it, and cannot approve", async (t) => {
  const { home, project, tools, page, listed, called, show } = await startPanels(t, {
    config: STRICT,
  });
  const args = { command: `echo '${MARKUP}' > ran`, cwd: "project" };
  const { approvalId } = await asked(tools, "bash", args);
  const waiting = tools.failure("bash", args);
  const panel = await show({ panel: "approvals" });
  await assertInert(panel);
  await assertAccessible(panel, "approvals");
  assert.equal(await panel.getByRole("button", { name: /approve/i }).count(), 0);
  assert.deepEqual(
    listed.filter(({ name }) => /approve/.test(name)),
    [],
  );

  await button(panel, "Review in the dashboard").click();
  const link = await (await page.waitForFunction(() => globalThis.links[0])).jsonValue();
  assert.equal(link, `${(await home.cliJson("status")).dashboardUrl}#/approvals/${approvalId}`);

  await button(panel, "Deny").click();
  await panel.getByLabel("Reason").fill("Not in this folder");
  await panel.getByLabel("Reason").press("Enter");
  const { code, message } = await waiting;
  assert.equal(code, "APPROVAL_DENIED");
  assert.match(message, /Not in this folder/);
  await panel.getByText("No request is waiting").waitFor();
  assert.equal(project.has("ran"), false);
  assert.deepEqual([...new Set(called)], ["show_panel", "approval_deny"]);
});

browserTest("the changes panel shows git's status and diffs, and the checkpoints", async (t) => {
  const { project, tools, show } = await startPanels(t, { files: { "a.txt": "old\n" } });
  await project.initRepository();
  await tools.call("edit", { path: "project/a.txt", oldString: "old", newString: "new" });
  await tools.call("write", { path: `project/${MARKUP}`, content: "untracked text\n" });
  const panel = await show({ panel: "changes", path: "project" });

  const lines = async (row) => {
    await row.getByRole("button").click();
    await row.getByText("+new").waitFor();
    return row.locator("[data-kind=removed], [data-kind=added]").allTextContents();
  };
  assert.deepEqual(await lines(item(panel, "Changed files", "a.txt")), ["-old", "+new"]);
  assert.deepEqual(await lines(item(panel, "Checkpoints", "a.txt")), ["-old", "+new"]);
  await item(panel, "Changed files", "Untracked").getByRole("button").click();
  await panel.getByText("untracked text").waitFor();
  await assertInert(panel);
  await assertAccessible(panel, "changes");

  project.write({ "later.txt": "" });
  await button(panel, "Refresh").click();
  await item(panel, "Changed files", "later.txt").waitFor();
});

browserTest("the jobs panel tails a job to its end, with or without a terminal", async (t) => {
  const { project, shell, show } = await startPanels(t);
  for (const pty of [false, true]) {
    const gate = project.gate(t, `gate-${pty}`);
    const command = `printf '\\033[31m%s\\033[0m\\n' '${MARKUP}'; ${gate.wait}; echo last; exit 3`;
    const id = await shell.start(command, { pty });
    const panel = await show({ panel: "jobs" });
    const output = panel.getByRole("region", { name: `Output of ${id}` });
    await assertInert(output);
    gate.open();
    await panel.getByRole("listitem").first().getByText("Failed · exit 3").waitFor();
    assert.equal((await output.textContent()).trim(), `${MARKUP}\nlast`);
    await assertAccessible(panel, "jobs");
  }
});

browserTest("the servers and image panels show theirs, and a failed call says why", async (t) => {
  const server = await HttpServer.start(t);
  const { show } = await startPanels(t, {
    files: { "dot.png": Buffer.from(PIXEL, "base64"), "a.svg": "<svg onload='alert(1)'/>" },
    config: { mcpServers: { notes: { ...server.entry, description: MARKUP } } },
  });
  let panel = await show({ panel: "servers" });
  await assertInert(item(panel, "MCP servers", "notes"));
  await assertAccessible(panel, "servers");

  panel = await show({ panel: "image", path: "project/dot.png" });
  const widthOf = (image) => image.decode().then(() => image.naturalWidth);
  assert.equal(await panel.getByRole("img", { name: "dot.png" }).evaluate(widthOf), 1);
  await assertAccessible(panel, "image");

  panel = await show({ panel: "image", path: "project/a.svg" });
  assert.match(await panel.getByRole("status").textContent(), /a\.svg is not a PNG/);
  panel = await show({ panel: "image" });
  assert.match(await panel.getByRole("alert").textContent(), /needs "path"/);
});

browserTest("the browser panel shows the conversation's page, or why there is none", async (t) => {
  const site = await Site.start(t);
  const { home, tools, show } = await startPanels(t);
  const panel = await show({ panel: "browser" });
  await panel.getByText("The browser tools are off").waitFor();
  await home.cli("config", "set", "tools.features.browser", "true");
  await button(panel, "Refresh").click();
  await panel.getByText("No page is open").waitFor();
  await assertAccessible(panel, "no page");

  const url = site.add(`<title>${MARKUP}</title><h1>Shop</h1>`);
  await approving(home, tools).call("browser_open", { url });
  await button(panel, "Refresh").click();
  await assertInert(panel);
  await panel.getByText(url).waitFor();
  const widthOf = (image) => image.decode().then(() => image.naturalWidth);
  assert.ok((await panel.getByRole("img").evaluate(widthOf)) > 100);
  await assertAccessible(panel, "browser");
});

browserTest("the skills panel shows permissions and tools, and only reads", async (t) => {
  const { home, tools, called, show } = await startPanels(t, {
    config: { tools: { profile: "full" } },
  });
  home.write({ ".deskhand/skills/half/README.md": "" });
  await approving(home, tools).call("skill_create", { name: "notes", description: MARKUP });
  const panel = await show({ panel: "skills" });
  await item(panel, "Skills", /^half/).getByText("Broken").waitFor();
  const notes = item(panel, "Skills", /^notes.*Disabled/);
  await assertInert(notes);
  await notes.getByRole("button").click();
  await assertInert(item(notes, "Tools of notes", "notes"));
  assert.deepEqual(await notes.getByRole("term").allTextContents(), [
    "Files",
    "Programs",
    "Network",
    "Secrets",
  ]);
  await assertAccessible(panel, "skills");
  assert.equal(await panel.getByRole("switch").count(), 0);
  assert.deepEqual(called, ["skill_list", "skill_info"]);
});
