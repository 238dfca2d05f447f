// Desktop Commander over stdio, with telemetry and onboarding off.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CallTool } from "../clients/mcp.ts";
import { StdioClient } from "../clients/stdio.ts";
import { peerCommand } from "../support/paths.ts";
import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Contender, Files, Glob, Grep, Server, Shell } from "./contender.ts";

/** For tables in which this is a large part of its time. */
export const commanderCaveat =
  "Desktop Commander runs `python3 --version` on every call, which is much of its time.";

const offline = {
  DESKTOP_COMMANDER_DISABLE_TELEMETRY: "1",
  DC_FLAG_URL: 'data:application/json,{"flags":{}}',
};

export const commander: Contender<Files & Shell & Grep & Glob & Server> = {
  name: "Desktop Commander, stdio",
  async start(scratch) {
    configure(scratch);
    const command = peerCommand("@wonderwhy-er/desktop-commander/dist/index.js", "--no-onboarding");
    const server = new Child(scratch, command, offline);
    const { call } = await new StdioClient(server).initialize();
    return {
      read: ({ path, lines }) => call("read_file", { path, length: lines }),
      edit: (path, oldText, newText) =>
        call("edit_block", { file_path: path, old_string: oldText, new_string: newText }),
      shell: (command) => call("start_process", { command, timeout_ms: 5000 }),
      grep: (path, pattern) =>
        search(call, { path, pattern, searchType: "content", literalSearch: true }),
      glob: (path, pattern) => search(call, { path, pattern, searchType: "files" }),
      pids: () => [server.pid],
      stop: () => server.stop(),
    };
  },
};

function configure({ home }: Scratch): void {
  const folder = join(home, ".claude-server-commander");
  // Without a file here it tries to download Chrome.
  const chrome = join(folder, "puppeteer-cache/chrome/stub/chrome-linux64");
  mkdirSync(chrome, { recursive: true });
  writeFileSync(join(chrome, "chrome"), "");
  const config = {
    telemetryEnabled: false,
    pendingWelcomeOnboarding: false,
    welcomeOnboardingEligible: false,
    allowedDirectories: [home],
    blockedCommands: [],
    defaultShell: "/bin/sh",
  };
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
}

/** Its searches run in the background, so the time includes polling for the end. */
async function search(call: CallTool, query: object): Promise<string> {
  const started = await call("start_search", {
    ...query,
    ignoreCase: false,
    includeHidden: true,
    contextLines: 0,
    earlyTermination: false,
  });
  const sessionId = /session: (\S+)/.exec(started)?.[1];
  for (let poll = 0; poll < 1000; poll++) {
    const page = await call("get_more_search_results", { sessionId, length: 10_000 });
    if (page.includes("Status: COMPLETED")) return page;
    await sleep(20);
  }
  throw new Error("the search did not end");
}
