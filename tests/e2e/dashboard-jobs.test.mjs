// Following, typing into and stopping jobs in the dashboard.
import assert from "node:assert/strict";
import { browserTest, openDashboard, screenWith } from "./support/dashboard.mjs";
import { button, item } from "./support/dashboard-browser.mjs";
import { numbered } from "./support/results.mjs";
import { until } from "./support/test.mjs";

browserTest("a tail goes on across a restart of the gateway, with no gap or repeat", async (t) => {
  const { page, project, shell, restart } = await openDashboard(t, "jobs");
  const gate = project.gate(t);
  await shell.start(`seq 1 7; ${gate.wait}; seq 8 14; touch printed; ${gate.wait}; seq 15 20`);
  await item(page, "Jobs", "seq 1 7").getByRole("link").click();
  await screenWith(page, "7");

  await restart(async () => {
    await page.getByText("Disconnected.").waitFor();
    gate.open();
    await until("the job has printed", () => project.has("printed"));
  });
  await screenWith(page, "14");
  gate.open();
  assert.deepEqual(await screenWith(page, "20"), numbered(20, String));
  await page.getByText("Succeeded").waitFor();
  await page.getByText("Disconnected.").waitFor({ state: "detached" });
});

browserTest("a terminal job gets the owner's keys, and no automatic reply", async (t) => {
  const { page, project, shell, visit } = await openDashboard(t, "jobs");
  const gate = project.gate(t);
  const asks = ["[c", "[>c", "[5n", "[6n", "[?6n", "[>q", "[18t", "[?1$p", "[?u", "[?1004h"];
  const queries = [...asks, "]11;?\x07", "P$qm\x1b\\"].map((rest) => `\x1b${rest}`);
  project.write({ queries: queries.join("") });
  const command = `${gate.wait}; cat queries; echo asked; IFS= read -r line; echo "$line" > typed`;
  const id = await shell.start(command, { pty: true });
  await visit(`jobs/${id}`);
  await page.getByText("Click the terminal to type").waitFor();
  gate.open();
  await screenWith(page, "asked");

  await page.getByRole("region", { name: "Output" }).click();
  await page.keyboard.type("gj hello\n");
  await shell.finish(id);
  assert.equal(project.text("typed"), "gj hello\n");
});

browserTest("a job without a terminal takes a line, and can be stopped", async (t) => {
  const { page, shell, visit, confirm } = await openDashboard(t, "jobs");
  const id = await shell.start('read -r line; echo "got $line"; read -r _');
  await visit(`jobs/${id}`);
  await page.getByLabel("Input", { exact: true }).fill("héllo");
  await button(page, "Send").click();
  await screenWith(page, "got héllo");

  await button(page, "Stop job").click();
  await confirm("Stop job");
  await page.getByText("Cancelled").waitFor();
  assert.equal((await shell.finish(id)).meta.status, "cancelled");
});

browserTest("a tail marks what the job's spool dropped, and shows its newest line", async (t) => {
  const config = { jobs: { maxSpoolBytes: 1 << 16 } };
  const { page, shell, visit } = await openDashboard(t, "jobs", { config });
  // Lines that overwrite each other, so that the mark stays on the screen.
  const id = await shell.start("seq 1 30; yes tick | head -n 99999 | tr '\\n' '\\r'; echo last");
  await shell.finish(id);
  await page.setViewportSize({ width: 1280, height: 600 });
  await visit(`jobs/${id}`);
  assert.match((await screenWith(page, "last")).at(-2), /[\d,]+ bytes dropped here/);
  const { y, height } = await page.getByText("last", { exact: true }).boundingBox();
  assert.ok(y + height <= 600, `the newest line is at ${y}`);
});

browserTest("a long output is shown from its last megabyte, and goes on from there", async (t) => {
  // The second job overflows its spool.
  const config = { jobs: { maxSpoolBytes: 6 << 20 } };
  const { page, project, shell, visit } = await openDashboard(t, "jobs", { config });
  const leftOut = page.getByText("Earlier output is left out");
  for (const megabytes of [4, 9]) {
    const gate = project.gate(t, `gate-${megabytes}`);
    // Lines that overwrite each other, so that `first` would stay on the screen.
    const ticks = `yes ${"tick".repeat(25)} | head -c ${megabytes << 20} | tr '\\n' '\\r'`;
    const printed = `echo first; ${ticks}; printf '\\nwaiting\\n'; touch printed-${megabytes}`;
    const id = await shell.start(`${printed}; ${gate.wait}; echo last`);
    await until("the job has printed", () => project.has(`printed-${megabytes}`));
    const expectEnd = async () => {
      assert.deepEqual((await screenWith(page, "last")).slice(1), ["waiting", "last"]);
      await leftOut.waitFor();
    };
    await visit(`jobs/${id}`);
    await screenWith(page, "waiting");
    gate.open();
    await expectEnd();
    await shell.finish(id);
    await page.reload();
    await expectEnd();
  }

  await visit(`jobs/${await shell.start("echo short")}`);
  await screenWith(page, "short");
  assert.equal(await leftOut.count(), 0);
});
