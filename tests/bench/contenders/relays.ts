// The ways to reach a stdio server: directly, through Deskhand and through mcp-proxy.

import { join } from "node:path";
import { HttpClient } from "../clients/http.ts";
import { StdioClient } from "../clients/stdio.ts";
import { deskhandBin, testModules } from "../support/paths.ts";
import { Child, run } from "../support/processes.ts";
import type { Caller, Contender, Server } from "./contender.ts";
import type { Gateway } from "./deskhand.ts";
import { startProxy } from "./proxy.ts";

const everything = join(testModules, "@modelcontextprotocol/server-everything/dist/index.js");
export const echoCommand = [process.execPath, everything, "stdio"];

export interface Relay extends Caller, Server {
  /** Another client, not yet initialised. */
  connect(): HttpClient;
}

export function direct(command: string[]): Contender<Caller> {
  return {
    name: "The server itself, stdio",
    async start(scratch) {
      const server = new Child(scratch, command);
      const { call } = await new StdioClient(server).initialize();
      return { call, stop: () => server.stop() };
    },
  };
}

export function throughProxy(command: string[]): Contender<Relay> {
  return {
    name: "mcp-proxy",
    async start(scratch) {
      const proxy = await startProxy(scratch, command);
      return { ...proxy, call: proxy.http.call, connect: () => new HttpClient(proxy.http.url) };
    },
  };
}

export interface Route {
  way: "/mcp/NAME" | "mcp_server_run_tool";
  /** The tool that is set to risk 0, if any. */
  trusted?: string;
}

let servers = 0;

/** Like the other contenders, each has a server process of its own. */
export function throughDeskhand(
  gateway: Gateway,
  command: string[],
  { way, trusted }: Route,
): Contender<Relay> {
  return {
    name: `Deskhand, ${way}, risk ${trusted ? 0 : 3}`,
    async start(scratch) {
      const name = `server${++servers}`;
      const deskhand = (...args: string[]) => run(scratch, [deskhandBin, ...args]);
      deskhand("mcp", "add", name, "--", ...command);
      if (trusted)
        deskhand("config", "set", `mcpServers.${name}.toolRisks`, JSON.stringify({ [trusted]: 0 }));
      const isWrapped = way === "mcp_server_run_tool";
      const connect = () => gateway.connect(isWrapped ? undefined : name);
      const http = await connect().initialize();
      // Initialising at /mcp/NAME starts the server; so does this.
      if (isWrapped) await http.call("mcp_server_list_tools", { name });
      return {
        call: isWrapped ? (tool, input) => http.call(way, { name, tool, input }) : http.call,
        connect,
        pids: gateway.pids,
        async stop() {
          http.close();
          deskhand("mcp", "remove", name);
        },
      };
    },
  };
}
