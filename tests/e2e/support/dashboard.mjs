// The dashboard of a running gateway, as its owner uses it.
import assert from "node:assert/strict";
import { button, expectCalm, lacksChromium, launch } from "./dashboard-browser.mjs";
import { startGateway } from "./gateway.mjs";
import { Endpoint } from "./http.mjs";
import { Shell } from "./shell.mjs";
import { test } from "./test.mjs";

/** Each page's title, by its path. */
export const PAGES = {
  "": "Home",
  approvals: "Approvals",
  jobs: "Jobs",
  changes: "Changes",
  agents: "Agents",
  audit: "Audit",
  tools: "Tools",
  skills: "Skills",
  servers: "MCP servers",
  security: "Security",
  secrets: "Secrets",
  settings: "Settings",
};

/** Every change and command needs an approval. */
export const STRICT = { security: { mode: "strict", allowedDirectories: ["~/project"] } };

export function browserTest(name, body) {
  return test(name, (t) => (lacksChromium(t) ? undefined : body(t)));
}

/** The options of `Home`, with a dashboard port that no other test has. */
export function onFreePort({ config, ...options } = {}) {
  return { ...options, config: { dashboard: { port: 0 }, ...config } };
}

/** The dashboard's port, and `owner(name, input)`, which calls an operation that must succeed. */
export async function dashboardPort(t, home) {
  const { dashboardUrl } = await home.cliJson("status");
  const port = new Endpoint(t, dashboardUrl, home.text(".deskhand/dashboard-token").trim());
  async function owner(name, input = {}) {
    const reply = await port.send(input, { path: `/api/${name}` });
    assert.equal(reply.status, 200, `${name}: ${reply.text}`);
    return reply.json;
  }
  return { port, owner, origin: port.url.origin };
}

/** Adds a signed-in `page`, and ways to use it, to what started a gateway. */
export async function signIn(t, started) {
  const { home, gateway } = started;
  const [reach, newPage] = await Promise.all([dashboardPort(t, home), launch(t, home)]);
  const page = await newPage();
  expectCalm(t, page, reach.origin);
  await page.goto((await reach.owner("dashboard.link")).url);
  await page.getByRole("heading", { name: "Live calls" }).waitFor();
  const dialog = page.getByRole("dialog");
  return {
    ...started,
    ...reach,
    page,
    dialog,
    shell: new Shell(gateway.tools, home.project),
    /** Goes to `#/path` without loading the page again. */
    visit: (path) => page.goto(`${reach.origin}/#/${path}`),
    /** Fills the open dialog's fields by their labels, presses `name`, and waits until it closes. */
    async confirm(name, fields = {}) {
      for (const [label, text] of Object.entries(fields)) {
        await dialog.getByLabel(label, { exact: true }).fill(text);
      }
      await button(dialog, name).click();
      await dialog.waitFor({ state: "detached" });
    },
    /** Stops the gateway, does `meanwhile`, and starts it again on the same dashboard port. */
    async restart(meanwhile) {
      await reach.owner("config.set", { key: "dashboard.port", value: reach.port.url.port });
      await gateway.stop();
      await meanwhile();
      await gateway.start();
    },
  };
}

/** A gateway with the options of `Home`, and a browser on its page `path`. */
export async function openDashboard(t, path, options) {
  const dashboard = await signIn(t, await startGateway(t, onFreePort(options)));
  await dashboard.visit(path);
  return dashboard;
}

/** The lines that the terminal shows, once one of them is `line`. */
export async function screenWith(page, line) {
  const lines = await page.waitForFunction((wanted) => {
    const rows = [...document.querySelectorAll(".xterm-rows > div")];
    const texts = rows.map((row) => row.textContent.replaceAll("\u00a0", " ").trimEnd());
    return texts.includes(wanted) && texts.filter(Boolean);
  }, line);
  return lines.jsonValue();
}
