// The pages that show what callers did: Home, Changes, Agents and Audit.
import assert from "node:assert/strict";
import fs from "node:fs";
import { standIn, startAutopilot } from "./support/autopilot.mjs";
import { browserTest, onFreePort, openDashboard, signIn } from "./support/dashboard.mjs";
import { button, item } from "./support/dashboard-browser.mjs";
import { conversation } from "./support/owner.mjs";
import { inParallel } from "./support/test.mjs";

browserTest("Home groups live calls by conversation, and pauses all callers", async (t) => {
  const { page, http, tools } = await openDashboard(t, "");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(page, "Copy MCP URL").click();
  await button(page, "Copied").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), http.url.href);

  await tools.call("list_files", { path: "project" }, conversation("one"));
  await tools.call("workspace_info", {}, conversation("two"));
  const groups = page.getByRole("list", { name: /^Calls of / });
  await groups.first().getByText("workspace_info").waitFor();
  await groups.nth(1).getByText("list_files").waitFor();

  await page.getByRole("switch", { name: "Pause all callers" }).click();
  await page.getByText("Every call is refused.").waitFor();
  await tools.failure("list_files", { path: "project" });
  await button(page, "Resume").click();
  await page.getByRole("switch", { checked: false }).waitFor();
  await tools.call("list_files", { path: "project" });
});

browserTest("Home tests the connection, runs the doctor and controls the tunnel", async (t) => {
  const { page, dialog, home, owner, confirm } = await openDashboard(t, "");
  await button(page, "Test connection").click();
  await page.getByText(/answered in/).waitFor();
  await button(page, "Run checks").click();
  await item(page, "Checks", /sandbox/i)
    .first()
    .waitFor();

  const url = "https://stand-in.trycloudflare.com";
  home.outside.writeScripts({ cloudflared: `echo '${url} '; exec sleep 300` });
  const programs = JSON.stringify({ cloudflared: home.outside.path("cloudflared") });
  await owner("config.set", { key: "tunnel.programs", value: programs });
  await owner("config.set", { key: "tunnel.fallbacks", value: "[]" });
  await button(page, "Start tunnel").click();
  await dialog.getByLabel("Provider").selectOption("cloudflared");
  await confirm("Start tunnel");
  await page.getByText(`${url}/mcp`).waitFor();
  await button(page, "Stop tunnel").click();
  await confirm("Stop tunnel");
  await button(page, "Start tunnel").waitFor();
  assert.equal((await owner("gateway.status")).publicUrl, null);
});

browserTest("Undo restores a file, and overwrites later work only by force", async (t) => {
  const files = { "a.txt": "old\n", "b.txt": "old\n" };
  const { page, dialog, project, tools, confirm } = await openDashboard(t, "changes", { files });
  for (const name of Object.keys(files)) {
    await tools.call("edit", { path: `project/${name}`, oldString: "old", newString: "new" });
  }
  const rowOf = (name) => item(page, "Checkpoints", /^edit/).filter({ hasText: name });
  await rowOf("a.txt").getByRole("button", { expanded: false }).click();
  assert.equal(await rowOf("a.txt").locator("[data-kind=added]").textContent(), "+new");
  await button(rowOf("a.txt"), "Undo").click();
  await confirm("Undo");
  await page.getByText("Restored 1 file.").waitFor();
  assert.deepEqual(project.snapshot(), { "a.txt": "old\n", "b.txt": "new\n" });

  project.write({ "b.txt": "the owner's\n" });
  await button(rowOf("b.txt"), "Undo").click();
  await button(dialog, "Undo").click();
  await dialog.getByLabel("Force").check();
  assert.equal(project.text("b.txt"), "the owner's\n");
  await confirm("Undo");
  assert.deepEqual(project.snapshot(), files);
});

browserTest("Agents orders and tests the chain, and runs a task to its diff", async (t) => {
  const work = `echo 'Reading it'; read -r _ < "$DESK/gate"; echo two > a.txt`;
  const agents = { talker: standIn("echo OK"), worker: standIn(work) };
  const started = await signIn(t, await startAutopilot(t, onFreePort({ agents })));
  const { page, dialog, project, desk, owner, visit, confirm } = started;
  const gate = desk.gate(t);
  await visit("agents");
  await button(page, "Test talker").click();
  await item(page, "Agents", "talker").getByText("Test: Succeeded").waitFor();

  await button(page, "Move worker up").click();
  await item(page, "Agents", /^1worker/).waitFor();
  for (const name of ["Use talker", "Hit a limit"]) {
    await page.getByRole("switch", { name, checked: true }).click();
    await page.getByRole("switch", { name, checked: false }).waitFor();
  }
  assert.deepEqual((await owner("agents.list")).chain, ["worker"]);
  assert.equal((await owner("config.show")).autopilot.fallbackPolicy.onRateLimit, false);

  await button(page, "New task").click();
  await dialog.getByLabel("Mode").selectOption("execute");
  await confirm("Start", { Task: "Count on", Folder: project.root });
  await page.getByRole("region", { name: "Progress" }).getByText("Reading it").waitFor();
  gate.open();
  assert.equal(await page.locator("[data-kind=added]").textContent(), "+two");
  assert.equal(project.text("a.txt"), "one\n");
  await button(page, "Apply").click();
  await confirm("Apply");
  await page.getByText("Applied", { exact: true }).waitFor();
  assert.equal(project.text("a.txt"), "two\n");
});

browserTest("Audit searches, filters, pages, exports and checks the chain", async (t) => {
  const text = `${"filler ".repeat(100)}marmalade\n`;
  const { page, dialog, tools } = await openDashboard(t, "audit", { files: { "a.txt": text } });
  await tools.call("read", { path: "project/a.txt" });
  await tools.failure("read", { path: "project/absent" });
  await inParallel(60, 4, () => tools.call("list_files", { path: "project" }));
  await page.getByRole("img", { name: /6\d calls, 1 error/ }).waitFor();
  await button(page, "Older").click();
  await item(page, "Records", "absent").waitFor();

  const others = item(page, "Records", "list_files").first();
  await page.getByRole("searchbox").fill("MARMALADE");
  await others.waitFor({ state: "detached" });
  await item(page, "Records", "a.txt").getByRole("button").click();
  await dialog.getByText(text.trim()).waitFor();
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });

  await page.getByRole("searchbox").fill("");
  await others.waitFor();
  await page.getByLabel("Outcome").selectOption("failed");
  await others.waitFor({ state: "detached" });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export").click(),
  ]);
  const exported = fs
    .readFileSync(await download.path(), "utf8")
    .trimEnd()
    .split("\n");
  assert.deepEqual(
    exported.map((line) => JSON.parse(line).input),
    [{ path: "project/absent" }],
  );

  await button(page, "Check chain").click();
  await page.getByText(/The chain of 6\d records is whole/).waitFor();
});
