// Chromium, signed in to the dashboard of the scratch home's gateway.

import { createRequire } from "node:module";
import type * as Playwright from "playwright-core";
import { benchDir } from "../support/paths.ts";
import { patienceMs, run } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import { OwnerClient } from "./owner.ts";

/** Runs in the page, where no round trip to the benchmark is counted. It gives epoch times. */
const stopwatch = `globalThis.whenShown = (selector, text) => new Promise((resolve) => {
  const observer = new MutationObserver(look);
  function look() {
    if (!document.querySelector(selector)?.textContent.includes(text)) return;
    observer.disconnect();
    resolve(performance.timeOrigin + performance.now());
  }
  observer.observe(document, { childList: true, subtree: true, characterData: true });
  look();
});
addEventListener("input", (event) => {
  globalThis.typedAt = performance.timeOrigin + event.timeStamp;
})`;

export class Dashboard {
  private constructor(
    private readonly browser: Playwright.Browser,
    readonly page: Playwright.Page,
    readonly owner: OwnerClient,
  ) {}

  static async open(scratch: Scratch): Promise<Dashboard> {
    // It finds its own files by path, so it cannot be bundled.
    const { chromium }: typeof Playwright = createRequire(`${benchDir}/`)("playwright-core");
    const browser = await chromium.launch({
      executablePath: run(scratch, ["sh", "-c", "command -v chromium"]).trim(),
      args: ["--disable-background-networking", "--disable-component-update"],
      env: scratch.env,
    });
    const page = await browser.newPage();
    page.setDefaultTimeout(patienceMs);
    await page.addInitScript(stopwatch);
    const dashboard = new Dashboard(browser, page, new OwnerClient(scratch));
    await page.goto((await dashboard.owner.ask<{ url: string }>("dashboard.link")).url);
    await page.getByText("Live calls").waitFor();
    return dashboard;
  }

  async leave(): Promise<void> {
    await this.page.goto("about:blank");
  }

  /** Loads the page anew. Resolves to the milliseconds until `selector` is there. */
  async load(path: string, selector: string): Promise<number> {
    await this.leave();
    const script = `globalThis.loaded = whenShown(${JSON.stringify(selector)}, "")`;
    const waiting = await this.page.addInitScript(script);
    await this.page.goto(`${this.owner.url}#/${path}`, { waitUntil: "commit" });
    const ms = await this.evaluate("loaded.then((at) => at - performance.timeOrigin)");
    await waiting.dispose();
    return ms;
  }

  /** Resolves to the epoch time at which `selector` holds `text`. */
  shown(selector: string, text: string): Promise<number> {
    return this.evaluate(`whenShown(...${JSON.stringify([selector, text])})`);
  }

  /** Puts `text` in the page's search field. Resolves to the epoch time of that. */
  async search(text: string): Promise<number> {
    await this.page.getByRole("searchbox").fill(text);
    return this.page.evaluate("typedAt");
  }

  /** Halts the page's script, as in a hung tab. Resolves to a function that lets it go on. */
  async freeze(): Promise<() => Promise<void>> {
    const session = await this.page.context().newCDPSession(this.page);
    await session.send("Debugger.enable");
    const paused = new Promise((resolve) => session.once("Debugger.paused", resolve));
    await session.send("Runtime.evaluate", { expression: "setTimeout(() => { debugger; })" });
    await paused;
    return () => session.detach();
  }

  close(): Promise<void> {
    this.owner.close();
    return this.browser.close();
  }

  private evaluate(script: string): Promise<number> {
    const late = `new Promise((_, fail) => setTimeout(fail, ${patienceMs}, "it never showed"))`;
    return this.page.evaluate(`Promise.race([${script}, ${late}])`);
  }
}
