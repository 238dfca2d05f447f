// Without the owner's credential, the dashboard's port gives away nothing and changes nothing.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import {
  browserTest,
  dashboardPort,
  onFreePort,
  openDashboard,
  STRICT,
} from "./support/dashboard.mjs";
import { button, launch } from "./support/dashboard-browser.mjs";
import { startGateway } from "./support/gateway.mjs";
import { asked } from "./support/owner.mjs";
import { defer, test } from "./support/test.mjs";

const ANONYMOUS = { Authorization: undefined };

async function start(t, options) {
  const started = await startGateway(t, onFreePort(options));
  return { ...started, ...(await dashboardPort(t, started.home)) };
}

const heading = (page, name) => page.getByRole("heading", { name, exact: true });

test("no operation answers without the credential, or to the MCP token", async (t) => {
  const { home, tools, http: mcp, port, owner } = await start(t, { config: STRICT });
  const { approvalId: id } = await asked(tools, "bash", { command: "touch ran", cwd: "project" });
  const config = home.text(".deskhand/config.json");
  const operations = {
    "approvals.approve": { id },
    "approvals.list": {},
    "audit.search": {},
    "config.set": { key: "security.mode", value: "yolo" },
    "dashboard.link": {},
    events: {},
    "token.show": {},
    "no.such.operation": {},
  };
  for (const headers of [
    ANONYMOUS,
    { Authorization: `Bearer ${mcp.token}` },
    { ...ANONYMOUS, Cookie: `x-dashboard-token=${port.token}` },
    { ...ANONYMOUS, "x-dashboard-token": `${Date.now() * 2}.00:${"0".repeat(64)}` },
  ]) {
    for (const [name, input] of Object.entries(operations)) {
      const reply = await port.send(input, { path: `/api/${name}`, headers });
      assert.ok([401, 429].includes(reply.status), `${name}: ${reply.status} ${reply.text}`);
      assert.match(reply.json.error.message, /Run `deskhand dashboard`/);
    }
  }
  const metrics = await port.send("", { method: "GET", path: "/metrics", headers: ANONYMOUS });
  assert.ok([401, 429].includes(metrics.status), metrics.text);
  assert.equal(home.text(".deskhand/config.json"), config);
  assert.equal((await owner("approvals.list")).approvals[0].status, "pending");
});

test("the page holds nothing of the owner's, and has a strict policy", async (t) => {
  const { home, http: mcp, port } = await start(t);
  for (const path of ["/", "/app.js", "/app.css", "/icon.svg"]) {
    const { status, text, headers } = await port.send("", {
      method: "GET",
      path,
      headers: ANONYMOUS,
    });
    assert.equal(status, 200);
    for (const secret of [port.token, mcp.token, home.root]) assert.ok(!text.includes(secret));
    const policy = headers["content-security-policy"].split("; ");
    for (const rule of [
      "default-src 'none'",
      "script-src 'self'",
      "connect-src 'self'",
      "frame-ancestors 'none'",
    ]) {
      assert.ok(policy.includes(rule), `${path} lacks ${rule}`);
    }
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["set-cookie"], undefined);
  }
});

test("another Host or Origin, or a proxy, is refused even with the credential", async (t) => {
  const { http: mcp, port, origin, owner } = await start(t);
  const pause = (headers) => port.send({}, { path: "/api/gateway.pause", headers });
  for (const headers of [
    { Host: `rebound.invalid:${port.url.port}` },
    { Host: mcp.url.host },
    { Origin: "https://elsewhere.invalid" },
    { Origin: mcp.url.origin },
    { Origin: "null" },
    { "X-Forwarded-For": "192.0.2.1" },
  ]) {
    const reply = await pause(headers);
    assert.equal(reply.status, 403, JSON.stringify(headers));
    assert.equal(reply.headers["access-control-allow-origin"], undefined);
    assert.equal((await port.send("", { method: "GET", headers })).status, 403);
  }
  assert.equal((await owner("gateway.status")).paused, false);
  assert.equal((await pause({ Origin: origin })).status, 200);
});

browserTest("the link of `deskhand dashboard` signs one browser in, once", async (t) => {
  const { home, origin } = await start(t);
  const [link] = /http:\S+#code=\w+/.exec(await home.cli("dashboard"));
  const newPage = await launch(t, home);
  const [owners, strangers] = [await newPage(), await newPage()];
  await strangers.goto(`${origin}/#/audit`);
  await heading(strangers, "Sign in to Deskhand").waitFor();

  await owners.goto(link);
  await heading(owners, "Live calls").waitFor();
  assert.equal(owners.url(), `${origin}/#/`);
  await owners.reload();
  await heading(owners, "Live calls").waitFor();
  assert.deepEqual(await owners.context().cookies(), []);

  await strangers.goto(link);
  assert.match(await strangers.getByRole("alert").textContent(), /used or old/);
  assert.equal(await strangers.getByRole("navigation").count(), 0);
});

browserTest("a page on another port can neither frame the dashboard nor use it", async (t) => {
  const { page, origin, owner } = await openDashboard(t, "");
  const site = http.createServer((_, reply) =>
    reply.setHeader("Content-Type", "text/html").end(`<iframe src="${origin}/"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  defer(t, () => {
    site.close();
    site.closeAllConnections();
  });

  const other = await page.context().newPage();
  const refused = other.waitForEvent("requestfailed");
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  assert.match((await refused).failure().errorText, /BLOCKED_BY_RESPONSE/);
  await other.evaluate(
    (url) =>
      fetch(url, { method: "POST", mode: "no-cors", credentials: "include", body: "{}" }).catch(
        () => {},
      ),
    `${origin}/api/gateway.pause`,
  );
  assert.equal((await owner("gateway.status")).paused, false);
});

browserTest("a second tab is kept up to date, and signing out ends both", async (t) => {
  const { page, origin, tools, confirm } = await openDashboard(t, "settings");
  const second = await page.context().newPage();
  await second.goto(origin);
  await heading(second, "Live calls").waitFor();
  await tools.call("list_files", { path: "project" });
  await second.getByText("list_files").waitFor();

  await button(page, "Sign out everywhere").click();
  await confirm("Sign out");
  await heading(second, "Sign in to Deskhand").waitFor();
  await page.reload();
  await heading(page, "Sign in to Deskhand").waitFor();
  assert.equal(await page.getByRole("navigation").count(), 0);
});
