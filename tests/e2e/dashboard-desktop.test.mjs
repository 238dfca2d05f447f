// Desktop control, and the other families that no profile holds. No test here reaches a desktop.
import assert from "node:assert/strict";
import { browserTest, openDashboard, PAGES } from "./support/dashboard.mjs";
import { assertAccessible, button } from "./support/dashboard-browser.mjs";

const HOUR_MS = 3_600_000;
const banner = (page) => page.getByRole("status").filter({ hasText: "Desktop control is on" });
const region = (page, name) => page.getByRole("region", { name, exact: true });

async function desktopOf(owner) {
  const { tools, computer } = await owner("config.show");
  return { isOn: tools.features.computer === true, untilMs: computer.untilMs };
}

browserTest("desktop control is confirmed, shows on every page, and ends at once", async (t) => {
  const { page, dialog, owner, visit, confirm } = await openDashboard(t, "security");
  const card = region(page, "Desktop control");
  await button(card, "Turn on").click();
  assert.match(await dialog.textContent(), /your own hands.*terminal.*sandbox.*its own requests/);
  await assertAccessible(page, "confirmation");
  await confirm("Cancel");
  assert.deepEqual(await desktopOf(owner), { isOn: false, untilMs: 0 });

  const before = Date.now();
  await button(card, "Turn on").click();
  await dialog.getByLabel("For the next").selectOption("1 hour");
  await confirm("Turn on");
  const { isOn, untilMs } = await desktopOf(owner);
  assert.ok(isOn && untilMs >= before + HOUR_MS && untilMs <= Date.now() + HOUR_MS);
  assert.equal(
    await card.locator("time").getAttribute("datetime"),
    new Date(untilMs).toISOString(),
  );
  await assertAccessible(page, "Security");
  for (const [path, name] of Object.entries(PAGES)) {
    await visit(path);
    await page.getByRole("heading", { level: 1, name }).waitFor();
    await banner(page).waitFor();
  }
  await button(page, "Turn off desktop control").click();
  await banner(page).waitFor({ state: "detached" });
  assert.deepEqual(await desktopOf(owner), { isOn: false, untilMs: 0 });

  await visit("security");
  await owner("desktop.allow", { minutes: 5 });
  await button(card, "Turn off").click();
  await card.getByText("Off", { exact: true }).waitFor();
  assert.equal((await desktopOf(owner)).isOn, false);
});

browserTest(
  "Tools asks before desktop control, and shows it off once its time is up",
  async (t) => {
    const config = { tools: { profile: "full" } };
    const { page, dialog, owner, visit, confirm } = await openDashboard(t, "tools", { config });
    const isChosen = (family, name) =>
      region(page, family).getByRole("button", { name, exact: true, pressed: true }).waitFor();
    for (const family of ["Computer", "Asset bridge", "Video studio"]) {
      await isChosen(family, "Off");
      assert.equal(await button(region(page, family), "By profile").count(), 0);
    }
    await button(region(page, "Asset bridge"), "On").click();
    await isChosen("Asset bridge", "On");
    assert.equal((await owner("config.show")).tools.features.assetBridge, true);

    await page.clock.install();
    await button(region(page, "Computer"), "On").click();
    await dialog.getByText("This equals your own hands.").waitFor();
    assert.equal((await desktopOf(owner)).isOn, false);
    await confirm("Turn on");
    await isChosen("Computer", "On");
    await banner(page).waitFor();
    await page.clock.fastForward(HOUR_MS);
    await banner(page).waitFor({ state: "detached" });
    await isChosen("Computer", "Off");

    await visit("settings");
    await page.getByLabel("computer.maxSide").waitFor();
    assert.equal(await page.getByLabel("computer.untilMs").count(), 0);
  },
);
