// The official filesystem server, directly and behind mcp-proxy.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpClient } from "../clients/http.ts";
import { type CallTool, toolCall } from "../clients/mcp.ts";
import { StdioClient } from "../clients/stdio.ts";
import { peerCommand } from "../support/paths.ts";
import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Contender, Files, Glob, OverHttp, Server } from "./contender.ts";

function serverCommand(scratch: Scratch): string[] {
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
    const server = new Child(scratch, serverCommand(scratch));
    const client = await new StdioClient(server).initialize();
    return { ...jobs(client.call), pids: () => [server.pid], stop: () => server.stop() };
  },
};

export const filesystemHttp: Contender<Files & Glob & Server & OverHttp> = {
  name: "Filesystem server, mcp-proxy",
  async start(scratch) {
    const port = await freePort();
    const options = ["--host", "127.0.0.1", "--port", String(port), "--server", "stream", "--"];
    const proxy = new Child(
      scratch,
      peerCommand("mcp-proxy/dist/bin/mcp-proxy.mjs", ...options, ...serverCommand(scratch)),
    );
    proxy.process.stdout.resume();
    const http = await initializeOnceListening(new URL(`http://127.0.0.1:${port}/mcp`));
    return {
      ...jobs(http.call),
      http,
      readRequest: (path) => toolCall("read_text_file", { path }),
      pids: () => [proxy.pid],
      async stop() {
        http.close();
        await proxy.stop();
      },
    };
  },
};

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** mcp-proxy prints nothing once it is listening, so the port is tried until it answers. */
async function initializeOnceListening(url: URL): Promise<HttpClient> {
  const client = new HttpClient(url);
  for (let triesLeft = 2000; ; triesLeft--) {
    try {
      return await client.initialize();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ECONNREFUSED" || triesLeft === 0) throw error;
      await sleep(10);
    }
  }
}
