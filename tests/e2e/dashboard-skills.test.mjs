// Reviewing, enabling, making and removing skills in the dashboard.
import assert from "node:assert/strict";
import { browserTest, openDashboard } from "./support/dashboard.mjs";
import {
  assertAccessible,
  assertInert,
  button,
  item,
  MARKUP,
} from "./support/dashboard-browser.mjs";

const row = (page, name) => item(page, "Skills", new RegExp(`^${name}`));
const toggle = (page, name) => page.getByRole("switch", { name: `Enable ${name}` });

browserTest("a skill is enabled only as it was shown, and its words stay text", async (t) => {
  const { page, dialog, owner, confirm } = await openDashboard(t, "skills");
  const name = "notes";
  const state = async () => (await owner("skills.info", { name })).state;
  const edit = (text) => owner("skills.edit", { name, files: { "README.md": text } });
  const permissions = { network: { mode: "allowlist", allowedHosts: ["notes.example"] } };
  await owner("skills.create", { name, description: MARKUP, permissions });
  await assertInert(row(page, name));

  await toggle(page, name).click();
  await dialog.getByRole("definition").getByText("notes.example").waitFor();
  await assertInert(item(dialog, "Tools of notes", name));
  await button(dialog, "README.md").click();
  await assertInert(item(dialog, "Files of notes", "README.md"));
  await assertAccessible(page, "review");
  await edit("Swapped");
  await button(dialog, "Enable").click();
  assert.match(await dialog.getByRole("alert").textContent(), /changed since you saw it/);
  assert.equal(await state(), "disabled");
  await confirm("Cancel");

  await button(page, "Review notes").click();
  await confirm("Enable");
  await row(page, name).getByText("Enabled ·").waitFor();
  await edit("Edited");
  await row(page, name).getByText("Changed ·").waitFor();
  await toggle(page, name).click();
  await dialog.getByText("It has changed since you enabled it").waitFor();
  await confirm("Enable");
  await row(page, name).getByText("Enabled ·").waitFor();
  await toggle(page, name).click();
  await row(page, name).getByText("Disabled ·").waitFor();
  assert.equal(await state(), "disabled");
});

browserTest(
  "Skills creates, validates, installs and removes, and shows a broken one",
  async (t) => {
    const tool = { name: "wave", description: "Waves.", riskLevel: 0, inputSchema: {} };
    const manifest = { name: "cloned", version: "1", entry: "index.js", tools: [tool] };
    const files = { "skill.json": JSON.stringify(manifest), "README.md": "", "index.js": "" };
    const { page, dialog, home, project, owner, visit, confirm } = await openDashboard(t, "", {
      files,
    });
    home.write({ ".deskhand/skills/half/README.md": "" });
    await visit("skills");
    assert.match(await row(page, "half").textContent(), /Broken.*no skill\.json/);
    assert.equal(await toggle(page, "half").count(), 0);
    assert.equal(await button(page, "Remove hello-world").count(), 0);
    await assertAccessible(page, "Skills");

    for (const [name, infers] of [
      ["plain", false],
      ["inferred", true],
    ]) {
      await button(page, "Create skill").click();
      await dialog.getByLabel("Infer its permissions").setChecked(infers);
      await confirm("Create", { Name: name, Description: "Asks https://api.example.com for news" });
      const { summary } = await owner("skills.info", { name });
      assert.equal(summary.includes("Network: api.example.com"), infers);
    }
    await button(page, "Validate plain").click();
    await dialog.getByText("plain is valid").waitFor();
    await confirm("Close");
    const failing = { "tests/skill.test.ts": 'throw new Error("out of order");' };
    await owner("skills.edit", { name: "plain", files: failing });
    await button(page, "Validate plain").click();
    await dialog.getByText("plain did not pass").waitFor();
    assert.match(await dialog.textContent(), /out of order/);
    await confirm("Close");

    await project.initRepository();
    await button(page, "Install from git").click();
    await confirm("Install", { Repository: project.root });
    await row(page, "cloned").getByText("Disabled · 1 tool").waitFor();
    for (const name of ["cloned", "half"]) {
      await button(page, `Remove ${name}`).click();
      await confirm("Remove");
      await page.getByText(`${name} is removed.`).waitFor();
      await row(page, name).waitFor({ state: "detached" });
    }
  },
);
