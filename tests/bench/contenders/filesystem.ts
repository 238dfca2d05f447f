// The official filesystem server, directly and behind mcp-proxy.

import { type CallTool, toolCall } from "../clients/mcp.ts";
import { StdioClient } from "../clients/stdio.ts";
import { peerCommand } from "../support/paths.ts";
import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Contender, Files, Glob, OverHttp, Server } from "./contender.ts";
import { startProxy } from "./proxy.ts";

export function filesystemCommand(scratch: Scratch): string[] {
  return peerCommand("@modelcontextprotocol/server-filesystem/dist/index.js", scratch.home);
}

function jobs(call: CallTool): Files & Glob {
  return {
    read: ({ path }) => call("read_text_file", { path }),
    edit: (path, oldText, newText) => call("edit_file", { path, edits: [{ oldText, newText }] }),
    glob: (path, pattern) => call("search_files", { path, pattern: `**/${pattern}` }),
  };
}

export const filesystemStdio: Contender<Files & Glob & Server> = {
  name: "Filesystem server, stdio",
  async start(scratch) {
    const server = new Child(scratch, filesystemCommand(scratch));
    const client = await new StdioClient(server).initialize();
    return { ...jobs(client.call), pids: () => [server.pid], stop: () => server.stop() };
  },
};

export const filesystemHttp: Contender<Files & Glob & Server & OverHttp> = {
  name: "Filesystem server, mcp-proxy",
  async start(scratch) {
    const proxy = await startProxy(scratch, filesystemCommand(scratch));
    return {
      ...proxy,
      ...jobs(proxy.http.call),
      readRequest: (path) => toolCall("read_text_file", { path }),
    };
  },
};
