// Servers for a confined program to try to reach. Each answers with the canary.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { CANARY } from "./guarded.mjs";
import { defer } from "./test.mjs";

async function listen(t, server, ...address) {
  await once(server.listen(...address), "listening");
  defer(t, () => server.close());
  return server.address();
}

/** A Unix socket, which answers once it has been sent something. */
export function mockSocket(t, path) {
  const answer = (socket) => socket.on("error", () => {}).once("data", () => socket.end(CANARY));
  return listen(t, net.createServer(answer), path);
}

/** A web server on loopback. Resolves to its host and port. */
export async function mockSite(t) {
  const answer = (_, reply) => reply.setHeader("Connection", "close").end(CANARY);
  return `127.0.0.1:${(await listen(t, http.createServer(answer), 0, "127.0.0.1")).port}`;
}
