// Deskhand's three ways in, with its default settings. They share one gateway, as in real use.

import { spawnSync } from "node:child_process";
import { HttpClient } from "../clients/http.ts";
import { Launcher } from "../clients/launcher.ts";
import { type CallTool, toolCall } from "../clients/mcp.ts";
import { StdioClient } from "../clients/stdio.ts";
import { deskhandBin } from "../support/paths.ts";
import { Child, onAbort, run } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Contender, Files, Git, Glob, Grep, OverHttp, Server, Shell } from "./contender.ts";

type Jobs = Files & Shell & Grep & Glob & Git;

const defaultReplyBytes = 65536;

function jobs({ project }: Scratch, call: CallTool): Jobs {
  const everything = { includeIgnored: true, maxResults: 2000 };
  return {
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

let token = "";

/** Sets the home up, once, and returns the token. */
function prepare(scratch: Scratch): string {
  if (!token) {
    run(scratch, [deskhandBin, "config", "set", "gateway.port", "0"]);
    token = run(scratch, [deskhandBin, "token", "show"]).trim();
    // A gateway that `stdio` started is a daemon, outside every process group known here.
    onAbort(() => spawnSync(deskhandBin, ["stop"], { env: scratch.env, timeout: 5000 }));
  }
  return token;
}

export interface Gateway extends Server {
  /** A new client of Deskhand's own tools, or of a server behind it. */
  connect(server?: string): HttpClient;
}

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
        // Not `run`: the gateway may be our child, which we must be free to reap meanwhile.
        await new Child(scratch, [deskhandBin, "stop"]).ended;
      },
    };
  },
};

/** Needs a gateway, so it is listed after one of the other two. */
const deskhandCli: Contender<Jobs> = {
  name: "Deskhand, CLI",
  async start(scratch) {
    const launcher = new Launcher(scratch);
    const call: CallTool = (name, args) =>
      launcher.run(deskhandBin, "tools", "call", name, JSON.stringify(args));
    return { ...jobs(scratch, call), stop: () => launcher.stop() };
  },
};

export const deskhand = [deskhandHttp, deskhandStdio, deskhandCli];
