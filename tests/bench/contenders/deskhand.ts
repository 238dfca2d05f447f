// Deskhand's three ways in, with its default settings. They share one gateway, as in real use.

import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { HttpClient } from "../clients/http.ts";
import { Launcher } from "../clients/launcher.ts";
import { type CallTool, toolCall } from "../clients/mcp.ts";
import { StdioClient } from "../clients/stdio.ts";
import { deskhandBin } from "../support/paths.ts";
import { Child, onAbort, run } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type {
  Caller,
  Contender,
  Files,
  Git,
  Glob,
  Grep,
  OverHttp,
  Running,
  Server,
  Shell,
} from "./contender.ts";

type Jobs = Caller & Files & Shell & Grep & Glob & Git;

const defaultReplyBytes = 65536;

function jobs({ project }: Scratch, call: CallTool): Jobs {
  const everything = { includeIgnored: true, maxResults: 2000 };
  return {
    call,
    read: ({ path, lines, bytes }) =>
      call(
        "read",
        bytes < defaultReplyBytes ? { path } : { path, limit: lines, maxBytes: 2 * bytes },
      ),
    edit: (path, oldString, newString) => call("edit", { path, oldString, newString }),
    shell: (command) => call("bash", { command, cwd: project }),
    grep: (path, query) => call("grep", { path, query, ...everything }),
    glob: (path, pattern) => call("glob", { path, pattern: `**/${pattern}`, ...everything }),
    gitStatus: () => call("git_status", { repo: project }),
    gitDiff: () => call("git_diff", { repo: project }),
  };
}

export function stateFolder({ env, home }: Scratch): string {
  return env.DESKHAND_HOME ?? join(home, ".deskhand");
}

/** The same files with a new state, so that settings and history reach no other scenario. */
export function withOwnState(shared: Scratch, settings: Record<string, unknown> = {}): Scratch {
  const DESKHAND_HOME = mkdtempSync(join(shared.home, ".deskhand-"));
  const scratch = { ...shared, env: { ...shared.env, DESKHAND_HOME } };
  for (const [key, value] of Object.entries(settings))
    run(scratch, [deskhandBin, "config", "set", key, JSON.stringify(value)]);
  prepare(scratch);
  return scratch;
}

export async function stopWithJobs(scratch: Scratch): Promise<void> {
  // Not `run`: the gateway may be our child, which we must be free to reap meanwhile.
  await new Child(scratch, [deskhandBin, "stop"]).ended;
}

/** For an interrupted run, which can await nothing. */
export function stopAtOnce(scratch: Scratch): void {
  spawnSync(deskhandBin, ["stop"], { env: scratch.env, timeout: 5000 });
}

const tokens = new Map<string, string>();

/** Sets the state up, once, and returns the token. */
function prepare(scratch: Scratch): string {
  let token = tokens.get(stateFolder(scratch));
  if (!token) {
    run(scratch, [deskhandBin, "config", "set", "gateway.port", "0"]);
    token = run(scratch, [deskhandBin, "token", "show"]).trim();
    tokens.set(stateFolder(scratch), token);
    // A gateway that `stdio` started is a daemon, outside every process group known here.
    onAbort(() => stopAtOnce(scratch));
  }
  return token;
}

export interface Gateway extends Server {
  /** A new client of Deskhand's own tools, or of a server behind it. */
  connect(server?: string): HttpClient;
}

export type RunningGateway = Running<Jobs & Gateway & OverHttp>;

export const deskhandHttp: Contender<Jobs & Gateway & OverHttp> = {
  name: "Deskhand, HTTP",
  async start(scratch) {
    const bearer = prepare(scratch);
    const gateway = new Child(scratch, [deskhandBin, "serve", "--port", "0"]);
    const url = new URL(await gateway.waitFor(/http:\/\/127\.0\.0\.1:\d+\/mcp/));
    const connect = (server?: string) =>
      new HttpClient(server ? new URL(`${url}/${server}`) : url, bearer);
    const http = await connect().initialize();
    return {
      ...jobs(scratch, http.call),
      http,
      connect,
      readRequest: (path) => toolCall("read", { path }),
      pids: () => [gateway.pid],
      async stop() {
        http.close();
        await gateway.stop();
      },
    };
  },
};

export async function withGateway<T>(
  scratch: Scratch,
  work: (gateway: RunningGateway) => Promise<T>,
): Promise<T> {
  const gateway = await deskhandHttp.start(scratch);
  try {
    return await work(gateway);
  } finally {
    await gateway.stop();
  }
}

export const deskhandStdio: Contender<Jobs & Server> = {
  name: "Deskhand, stdio",
  async start(scratch) {
    prepare(scratch);
    const bridge = new Child(scratch, [deskhandBin, "stdio"]);
    const client = await new StdioClient(bridge).initialize();
    return {
      ...jobs(scratch, client.call),
      pids: () => [bridge.pid, JSON.parse(run(scratch, [deskhandBin, "status", "--json"])).pid],
      async stop() {
        await bridge.stop();
        await stopWithJobs(scratch);
      },
    };
  },
};

/** Needs a gateway, so it is listed after one of the other two. */
export const deskhandCli: Contender<Jobs> = {
  name: "Deskhand, CLI",
  async start(scratch) {
    const launcher = new Launcher(scratch);
    const call: CallTool = (name, args) =>
      launcher.run(deskhandBin, "tools", "call", name, JSON.stringify(args));
    return { ...jobs(scratch, call), stop: () => launcher.stop() };
  },
};

export const deskhand = [deskhandHttp, deskhandStdio, deskhandCli];
