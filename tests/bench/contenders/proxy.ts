// mcp-proxy, which serves a stdio server over HTTP.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpClient } from "../clients/http.ts";
import { peerCommand } from "../support/paths.ts";
import { Child } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Running, Server } from "./contender.ts";

export async function startProxy(
  scratch: Scratch,
  server: string[],
): Promise<Running<Server & { http: HttpClient }>> {
  const port = await freePort();
  const options = ["--host", "127.0.0.1", "--port", String(port), "--server", "stream", "--"];
  const proxy = new Child(
    scratch,
    peerCommand("mcp-proxy/dist/bin/mcp-proxy.mjs", ...options, ...server),
  );
  proxy.process.stdout.resume();
  const http = await initializeOnceListening(new URL(`http://127.0.0.1:${port}/mcp`));
  return {
    http,
    pids: () => [proxy.pid],
    async stop() {
      http.close();
      await proxy.stop();
    },
  };
}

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
