// The far side of a tunnel, on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { Inbox } from "./inbox.mjs";
import { run } from "./processes.mjs";
import { defer } from "./test.mjs";

const NAMES = ["own.example", "*.tail0000.ts.net", "*.trycloudflare.com"];

let credentials;

async function certify({ outside }) {
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=edge
    -keyout edge.key -out edge.pem -addext subjectAltName=DNS:${NAMES.join(",DNS:")}`.split(/\s+/);
  const made = await run("openssl", args, { env: outside.env, cwd: outside.root });
  assert.equal(made.code, 0, made.stderr);
  return { key: outside.text("edge.key"), cert: outside.text("edge.pem") };
}

/** Resolves to the port. The server and its connections end with the test. */
async function listen(t, server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  defer(t, () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** An https proxy that answers for every host itself, by asking the gateway of `home`. */
export class Internet {
  /** Each `host:port` that was asked for. */
  visited = [];
  /** Set to answer as an edge whose tunnel is broken. */
  isBroken = false;
  /** Set to pass requests on under the gateway's own address. */
  dropsHost = false;

  static async start(t, home) {
    credentials ??= await certify(home);
    home.outside.write({ "edge.pem": credentials.cert });
    const internet = new Internet();
    const edge = https.createServer(credentials, (...both) => internet.#forward(home, ...both));
    const proxy = http.createServer().on("connect", (request, socket) => {
      internet.visited.push(request.url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      edge.emit("connection", socket);
    });
    internet.env = {
      https_proxy: `http://127.0.0.1:${await listen(t, proxy)}`,
      SSL_CERT_FILE: home.outside.path("edge.pem"),
    };
    return internet;
  }

  async #forward(home, request, response) {
    const { mcpUrl } = JSON.parse((await home.attempt(["status", "--json"])).stdout || "{}");
    if (this.isBroken || !mcpUrl) return response.writeHead(502).end("Bad gateway");
    const headers = this.dropsHost ? {} : request.headers;
    http
      .get(new URL(request.url, mcpUrl), { headers, agent: false }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode));
      })
      .on("error", () => response.destroy());
  }
}

/** localtunnel's server. Resolves to the `server` that clients dial, and its public `origin`. */
export async function startRelay(t) {
  const offered = new Inbox();
  const port = await listen(
    t,
    net.createServer((socket) => offered.push(socket.resume())),
  );
  const front = net.createServer(async (visitor) => {
    const line = await offered.next((socket) => socket.writable);
    visitor.pipe(line).pipe(visitor);
  });
  const origin = `http://127.0.0.1:${await listen(t, front)}`;
  const api = http.createServer((_, response) => {
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ id: "test", port, max_conn_count: 10, url: origin }));
  });
  return { server: `http://127.0.0.1:${await listen(t, api)}`, origin };
}
