// Deskhand's browser tools and Playwright's MCP server, each with the system's Chromium.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClient } from "../clients/stdio.ts";
import { deskhandBin, peerCommand } from "../support/paths.ts";
import { Child, run } from "../support/processes.ts";
import type { Contender } from "./contender.ts";
import { deskhandHttp } from "./deskhand.ts";

export interface Browsing {
  open(url: string): Promise<string>;
  snapshot(): Promise<string>;
  click(reference: string): Promise<string>;
  /** Finds the reference of the button with this name in a snapshot. */
  button(name: string): RegExp;
  /** What a reply leaves in a file, for the caller to read with another call. */
  attachment(reply: string): string;
}

export const deskhandBrowser: Contender<Browsing> = {
  name: deskhandHttp.name,
  async start(scratch) {
    const { http, stop } = await deskhandHttp.start(scratch);
    const config = join(scratch.home, ".deskhand/config.json");
    const usual = readFileSync(config);
    run(scratch, [deskhandBin, "config", "set", "tools.profile", "full"]);
    return {
      open: (url) => http.call("browser_open", { url }),
      snapshot: () => http.call("browser_snapshot", {}),
      click: (target) => http.call("browser_act", { action: "click", target }),
      button: (name) => new RegExp(`\\[(\\w+) button "${name}"`),
      attachment: () => "",
      async stop() {
        await stop();
        writeFileSync(config, usual);
      },
    };
  },
};

export function playwright(name: string, ...options: string[]): Contender<Browsing> {
  return {
    name,
    async start(scratch) {
      const output = join(scratch.home, "playwright");
      const flags = ["--headless", "--isolated", "--executable-path", "/usr/bin/chromium"];
      // Chromium refuses its own sandbox to root.
      if (process.getuid?.() === 0) flags.push("--no-sandbox");
      const command = peerCommand("@playwright/mcp/cli.js", ...flags, "--output-dir", output);
      const server = new Child(scratch, [...command, ...options]);
      const { call } = await new StdioClient(server).initialize();
      return {
        open: (url) => call("browser_navigate", { url }),
        snapshot: () => call("browser_snapshot", {}),
        click: (target) => call("browser_click", { target }),
        button: (label) => new RegExp(`button "${label}".*?\\[ref=(\\w+)\\]`),
        attachment(reply) {
          const file = /\[Snapshot\]\(.*?([^/]+\.yml)\)/.exec(reply)?.[1];
          return file ? readFileSync(join(output, file), "utf8") : "";
        },
        stop: () => server.stop(),
      };
    },
  };
}
