// Debian's Chromium, kept to loopback, and checks that hold for any page in it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { defer, unavailable } from "./test.mjs";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-sync",
  "--no-pings",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const WAIT_DEADLINE_MS = 30_000;

const CHROMIUM = process.env.PATH.split(":")
  .map((folder) => join(folder, "chromium"))
  .find((path) => fs.existsSync(path));

/** True, after skipping or failing the test, if there is no Chromium. */
export function lacksChromium(t) {
  if (!CHROMIUM) unavailable(t, "chromium is not installed");
  return !CHROMIUM;
}

/** A browser of the test's own. Each call of the result gives a page with empty storage. */
export async function launch(t, home) {
  const env = { PATH: home.env.PATH, HOME: home.outside.folder("browser").root };
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: OFFLINE, env });
  defer(t, () => browser.close());
  return async () => {
    const context = await browser.newContext({ locale: "en-GB", reducedMotion: "reduce" });
    context.setDefaultTimeout(WAIT_DEADLINE_MS);
    return context.newPage();
  };
}

/** Fails the test if the page throws, opens an alert, breaks its CSP or asks beyond `origin`. */
export function expectCalm(t, page, origin) {
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("dialog", (dialog) => {
    troubles.push(`a dialog says ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted|sandboxed/.test(message.text()))
      troubles.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) troubles.push(`it asks for ${request.url()}`);
  });
  defer(t, () => assert.deepEqual(troubles, []));
}

/** Fails on a serious or critical finding of axe in a page or frame, light or dark. */
export async function assertAccessible(frame, what) {
  if (!(await frame.evaluate(() => "axe" in globalThis))) await frame.evaluate(axe.source);
  const found = await frame.evaluate(async () => {
    const { dataset } = document.documentElement;
    const before = dataset.theme;
    const violations = [];
    for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast"]]]) {
      dataset.theme = theme;
      const options = { runOnly, resultTypes: ["violations"], preload: false, iframes: false };
      violations.push(...(await globalThis.axe.run(options)).violations);
    }
    dataset.theme = before;
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
  });
  assert.deepEqual(found, [], what);
}

/** Markup that would open an alert, and leave an element behind, if it were taken as such. */
export const MARKUP = "<img src=x onerror=alert(1) class=planted><script>alert(2)<!--";

/** Waits until `MARKUP` shows as text within `scope`, and fails if it has become an element. */
export async function assertInert(scope) {
  await scope.getByText(MARKUP).first().waitFor();
  assert.equal(await scope.locator(".planted").count(), 0);
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** The item of the list `name` that holds `text`. */
export function item(scope, name, hasText) {
  return scope.getByRole("list", { name, exact: true }).getByRole("listitem").filter({ hasText });
}
