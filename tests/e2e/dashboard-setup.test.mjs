// The pages that configure the gateway: Tools, MCP servers, Security, Secrets and Settings.
import assert from "node:assert/strict";
import { browserTest, openDashboard } from "./support/dashboard.mjs";
import { button, item } from "./support/dashboard-browser.mjs";
import { modernRequest } from "./support/messages.mjs";
import { HttpServer, wrapped } from "./support/servers.mjs";

/** Edits a setting's field, and waits until the gateway has taken it. */
async function saveSetting(page, key, text) {
  await page.getByLabel(key, { exact: true }).fill(text);
  await button(page, "Save").click();
  await button(page, "Save").waitFor({ state: "detached" });
}

browserTest("Tools turns a family off, and MCP servers adds, tests and removes one", async (t) => {
  const server = await HttpServer.start(t);
  const { page, dialog, http, tools, owner, visit, confirm } = await openDashboard(t, "tools");
  const offers = async (tool) =>
    (await http.modern(modernRequest("tools/list"))).json.result.tools.some(
      ({ name }) => name === tool,
    );
  const family = page.getByRole("region", { name: "Search", exact: true });
  for (const [choice, state] of [
    ["Off", "Off"],
    ["By profile", "On"],
  ]) {
    await button(family, choice).click();
    await item(family, "Tools of search", /^grep/).getByText(`${state} ·`).waitFor();
    assert.equal(await offers("grep"), state === "On");
  }

  await visit("servers");
  await button(page, "Add server").click();
  await button(dialog, "HTTP").click();
  await confirm("Add", { Name: "notes", URL: server.entry.url });
  await button(page, "Test notes").click();
  await dialog.getByText("Says it back").first().waitFor();
  await confirm("Close");
  assert.equal((await wrapped(tools, "notes").call("echo", { text: "hi" })).text, "hi");
  await page.getByRole("switch", { name: "Enable notes" }).click();
  await item(page, "MCP servers", "Disabled").waitFor();
  await button(page, "Remove notes").click();
  await confirm("Remove");
  await page.getByText("No MCP servers").waitFor();
  assert.deepEqual((await owner("mcp.list")).servers, []);
});

browserTest("Security locks the core rules, adds the owner's, and asks before yolo", async (t) => {
  const homeFiles = { "diary/today": "private\n" };
  const { page, tools, owner, confirm } = await openDashboard(t, "security", { homeFiles });
  await item(page, "Path rules", /\.deskhand/)
    .filter({ hasText: "Locked" })
    .first()
    .waitFor();
  await saveSetting(page, "security.hiddenPaths", "~/diary");
  await item(page, "Path rules", "/diary").getByText("Hidden", { exact: true }).waitFor();
  assert.equal((await tools.failure("read", { path: "diary/today" })).code, "PATH_DENIED");

  await page.getByLabel("security.mode").selectOption("yolo");
  for (const [choice, mode] of [
    ["Cancel", "open"],
    ["Change it", "yolo"],
  ]) {
    await button(page, "Save").click();
    await confirm(choice);
    assert.equal((await owner("gateway.status")).mode, mode);
  }
});

browserTest("Secrets stores, releases and removes a value that it never shows", async (t) => {
  const { page, shell, owner, confirm } = await openDashboard(t, "secrets");
  const value = "dummy-value-of-the-test";
  await button(page, "Add secret").click();
  await confirm("Save", { Name: "SPARE", Value: value });
  await button(page, "Release SPARE").click();
  await confirm("Release", { Command: "printenv" });
  assert.match(await shell.output("printenv SPARE", { secrets: ["SPARE"] }), /SPARE|redacted/i);
  assert.ok(!(await page.content()).includes(value));
  assert.ok(!JSON.stringify(await owner("audit.search")).includes(value));

  await button(page, "Withdraw SPARE from printenv").click();
  await page.getByText("Not released to any command").waitFor();
  await button(page, "Remove SPARE").click();
  await confirm("Remove");
  await page.getByText("The vault is empty").waitFor();
  assert.deepEqual((await owner("secrets.list")).secrets, []);
});

browserTest(
  "Settings saves the form and valid JSON, and reveals and rotates the token",
  async (t) => {
    const { page, home, http, owner, confirm } = await openDashboard(t, "settings");
    await button(page, "Reveal").click();
    await page.getByText(http.token).waitFor();
    await button(page, "Rotate").click();
    await confirm("Rotate");
    await page.getByText(await home.token()).waitFor();
    assert.equal((await http.modern(modernRequest("tools/list"))).status, 401);

    const retention = async () => (await owner("config.show")).security.logRetentionDays;
    await saveSetting(page, "security.logRetentionDays", "12");
    assert.equal(await retention(), 12);

    await button(page, "JSON").click();
    const editor = page.getByLabel("Text of config.json");
    const text = await editor.inputValue();
    await editor.fill(text.replace(": 12", ': "soon"'));
    await button(page, "Save").click();
    assert.match(await page.getByRole("alert").textContent(), /logRetentionDays/);
    await editor.fill(text.replace(": 12", ": 13"));
    await button(page, "Validate").click();
    await page.getByText("These settings are valid.").waitFor();
    assert.equal(await retention(), 12);
    await button(page, "Save").click();
    await page.getByText("Saved.").waitFor();
    assert.equal(await retention(), 13);
  },
);
