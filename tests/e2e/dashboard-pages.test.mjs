// What holds for every page of the dashboard.
import assert from "node:assert/strict";
import { browserTest, openDashboard, PAGES } from "./support/dashboard.mjs";
import { assertAccessible, assertInert, button, item } from "./support/dashboard-browser.mjs";
import { openBusyDashboard } from "./support/dashboard-busy.mjs";

async function loaded(page, title) {
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
  await page.waitForFunction(() => !document.querySelector(".loading"));
}

browserTest(
  "script tags in a file name, command, output or tool description stay text",
  async (t) => {
    const { page, dialog, job, run, visit, confirm } = await openBusyDashboard(t);
    const titles = { ...PAGES, [`jobs/${job}`]: job, [`agents/${run}`]: run };
    for (const path of [
      "",
      "approvals",
      "jobs",
      "agents",
      "skills",
      `agents/${run}`,
      `jobs/${job}`,
    ]) {
      await visit(path);
      await loaded(page, titles[path]);
      await assertInert(page);
    }
    await assertInert(page.getByRole("region", { name: "Output" }));

    await visit("changes");
    await item(page, "Checkpoints", /^write/)
      .getByRole("button", { expanded: false })
      .click();
    await assertInert(page.locator(".diff"));
    await visit("audit");
    await item(page, "Records", ".gone").getByRole("button").click();
    await assertInert(dialog);
    await confirm("Close");
    await visit("servers");
    await button(page, "Test notes").click();
    await assertInert(dialog);
  },
);

browserTest("every page passes axe, light and dark, and fits a narrow window", async (t) => {
  const { page, job, run, visit } = await openBusyDashboard(t);
  const titles = { ...PAGES, [`jobs/${job}`]: job, [`agents/${run}`]: run };
  for (const [path, title] of Object.entries(titles)) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await visit(path);
    await loaded(page, title);
    assert.deepEqual(await page.getByRole("alert").allTextContents(), [], title);
    await assertAccessible(page, title);
    await page.setViewportSize({ width: 400, height: 800 });
    const excess = await page.getByRole("main").evaluate((it) => it.scrollWidth - it.clientWidth);
    assert.equal(excess, 0, `${title} is too wide`);
  }
});

browserTest("the keyboard reaches pages and rows", async (t) => {
  const { page, shell, dialog } = await openDashboard(t, "");
  const id = await shell.start("read -r _");
  await page.keyboard.type("gj");
  await item(page, "Jobs", "read -r").waitFor();
  await page.keyboard.press("/");
  assert.equal(await page.locator(":focus").getAttribute("type"), "search");
  await page.locator(":focus").blur();
  await page.keyboard.type("j\n");
  await loaded(page, id);
  await page.keyboard.press("?");
  await dialog.getByText("Go to Audit").waitFor();
});
