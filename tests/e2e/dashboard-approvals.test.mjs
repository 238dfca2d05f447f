// Deciding on requests and sign-ins in the dashboard.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { browserTest, openDashboard, STRICT } from "./support/dashboard.mjs";
import {
  assertAccessible,
  assertInert,
  button,
  item,
  MARKUP,
} from "./support/dashboard-browser.mjs";
import { Endpoint } from "./support/http.mjs";
import { modernRequest } from "./support/messages.mjs";
import { asked, conversation } from "./support/owner.mjs";

const APPEND = { command: "echo x >> log", cwd: "project" };

const titled = (page, title) => page.waitForFunction((it) => document.title === it, title);

browserTest("an approval unblocks a waiting call, once or for its conversation", async (t) => {
  const { page, project, tools } = await openDashboard(t, "approvals", { config: STRICT });
  const chat = conversation("one");
  await page.getByText("No request is waiting").waitFor();
  for (const choice of ["Approve once", "Approve for conversation"]) {
    await asked(tools, "bash", APPEND, chat);
    const waiting = tools.call("bash", APPEND, chat);
    await titled(page, "(1) Approvals · Deskhand");
    await page.getByText("$ echo x >> log").waitFor();
    await button(page, choice).click();
    assert.equal((await waiting).meta.exitCode, 0);
    await titled(page, "Approvals · Deskhand");
  }
  assert.equal((await tools.call("bash", APPEND, chat)).meta.exitCode, 0);
  await asked(tools, "bash", APPEND, conversation("two"));
  assert.equal(project.text("log"), "x\nx\nx\n");
});

browserTest(
  "a linked request shows its diff, and the model gets the reason of a denial",
  async (t) => {
    const options = { config: STRICT, files: { "a.txt": "keep\nold\n" } };
    const { page, project, tools, visit } = await openDashboard(t, "", options);
    const edit = { path: "project/a.txt", oldString: "old", newString: "new" };
    const { approvalId } = await asked(tools, "edit", edit);
    const waiting = tools.failure("edit", edit);
    await visit(`approvals/${approvalId}`);
    const card = page.locator("article[aria-current=true]");
    assert.equal(await card.locator("[data-kind=removed]").textContent(), "-old");
    assert.equal(await card.locator("[data-kind=added]").textContent(), "+new");

    await button(card, "Deny").click();
    await card.getByLabel("Reason").fill("Keep the old wording");
    await button(card, "Deny request").click();
    assert.match((await waiting).message, /Keep the old wording/);
    await card.getByText("Your reason: Keep the old wording").waitFor();
    assert.equal(project.text("a.txt"), "keep\nold\n");
  },
);

browserTest("risk 4 takes a second confirmation", async (t) => {
  const config = { tools: { profile: "full" } };
  const { page, dialog, tools, owner, confirm } = await openDashboard(t, "approvals", { config });
  await owner("secrets.set", { name: "SPARE", value: "dummy-spare-value" });
  await asked(tools, "secret_remove", { name: "SPARE" });
  const waiting = tools.call("secret_remove", { name: "SPARE" });

  await button(page, "Approve once").dblclick();
  await dialog.getByText("Confirm a second time").waitFor();
  await assertAccessible(page, "the second confirmation");
  await confirm("Cancel");
  assert.equal((await owner("approvals.list")).approvals[0].status, "pending");
  await button(page, "Approve once").click();
  await confirm("Confirm and approve");
  await waiting;
  assert.deepEqual((await owner("secrets.list")).secrets, []);
});

browserTest("the owner lets an OAuth client in by its code", async (t) => {
  const { page, dialog, http, visit, confirm } = await openDashboard(t, "approvals");
  const redirect = `${http.url.origin}/callback`;
  const client = { client_name: MARKUP, redirect_uris: [redirect] };
  const { client_id } = (await http.send(client, { path: "/oauth/register" })).json;
  const verifier = "dummy-verifier-".repeat(4);
  const code_challenge = createHash("sha256").update(verifier).digest("base64url");
  const query = { client_id, response_type: "code", code_challenge_method: "S256", code_challenge };
  const get = (path) =>
    http.send("", { method: "GET", path, headers: { Authorization: undefined } });
  const { text: codePage } = await get(`/oauth/authorize?${new URLSearchParams(query)}`);

  await titled(page, "(1) Approvals · Deskhand");
  await page.getByLabel("Code").fill(/id="code">([^<]+)/.exec(codePage)[1]);
  await button(page, "Review").click();
  await assertInert(dialog);
  await dialog.getByLabel("Read-only").check();
  await confirm("Approve");

  const returned = await get(/url=([^"]+)/.exec(codePage)[1]);
  const code = new URL(returned.headers.location).searchParams.get("code");
  const grant = {
    grant_type: "authorization_code",
    client_id,
    code,
    code_verifier: verifier,
    redirect_uri: redirect,
  };
  const headers = { Authorization: undefined, "Content-Type": "application/x-www-form-urlencoded" };
  const tokens = await http.send(`${new URLSearchParams(grant)}`, {
    path: "/oauth/token",
    headers,
  });
  const granted = new Endpoint(t, http.url, tokens.json.access_token);
  await granted.tools.call("list_files", { path: "project" });

  await visit("");
  const row = item(page, "Clients", "read-only");
  await row.getByRole("button", { name: "Revoke" }).click();
  await confirm("Revoke");
  await row.waitFor({ state: "detached" });
  assert.equal((await granted.modern(modernRequest("tools/list"))).status, 401);
});
