// Downstream servers to put behind a gateway, and the ways to reach them through it.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { text as readText } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Gateway } from "./gateway.mjs";
import { DESKHAND, Home } from "./home.mjs";
import { Endpoint } from "./http.mjs";
import { CLIENT_INFO, MODERN, Tools } from "./messages.mjs";
import { killIfAlive } from "./processes.mjs";
import { Fixture } from "./servers-fixture.mjs";
import { defer, until } from "./test.mjs";

export const ERAS = ["legacy", "modern"];

/** The processes that have `word` among their arguments, or within one. */
function pidsNaming(word) {
  const names = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false; // The process has gone.
    }
  };
  return fs.readdirSync("/proc").map(Number).filter(Boolean).filter(names);
}

class Observed {
  /** The messages of this method that the server has had; `start` counts its starts. */
  got(method) {
    return this.messages.filter((message) => message.method === method);
  }

  calls(tool) {
    return this.got("tools/call").filter(({ params }) => params.name === tool);
  }

  called(tool, count = 1) {
    return until(`${tool} is called`, () => this.calls(tool)[count - 1]);
  }

  cancelled({ id }) {
    const isIt = ({ params }) => params.requestId === id;
    return until("it is cancelled", () => this.got("notifications/cancelled").some(isIt));
  }
}

/** The fixture as a program in the home's project. `entry` is its place in `mcpServers`. */
export class StdioServer extends Observed {
  constructor(t, home, { name = "s", era = "legacy", quirks = [] } = {}) {
    super();
    const program = home.project.path("fixture.mjs");
    fs.copyFileSync(new URL("servers-fixture.mjs", import.meta.url), program);
    this.journal = home.project.path(`${name}.journal`);
    fs.writeFileSync(this.journal, "");
    this.words = [process.execPath, program, this.journal, era, ...quirks];
    this.entry = { command: this.words[0], args: this.words.slice(1) };
    defer(t, () => this.pids().forEach(killIfAlive));
  }

  get messages() {
    const lines = fs.readFileSync(this.journal, "utf8").split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  /** Its own process, and any of the sandbox's around it. */
  pids() {
    return pidsNaming(this.journal);
  }

  gone() {
    return until("the server has ended", () => this.pids().length === 0);
  }
}

/** The fixture over Streamable HTTP. `intercept(request, reply, message)` may answer in its place. */
export class HttpServer extends Observed {
  messages = [];
  requests = [];
  session = 1;
  intercept = () => false;

  static async start(t, { era = "legacy", replies = "SSE", tls } = {}) {
    const self = Object.assign(new HttpServer(), { replies, fixture: new Fixture(era) });
    const handle = (request, reply) => self.#handle(request, reply);
    const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
    await once(server.listen(0, "127.0.0.1"), "listening");
    self.fixture.die = () => server.closeAllConnections();
    defer(t, () => {
      server.close();
      server.closeAllConnections();
    });
    self.entry = { url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}/mcp` };
    return self;
  }

  async #handle(request, reply) {
    const body = await readText(request);
    const message = body ? JSON.parse(body) : {};
    const { method, headers, url, socket } = request;
    this.requests.push({ method, headers, url, message, port: socket.remotePort });
    if (this.intercept(request, reply, message)) return;
    if (message.method === "initialize") reply.setHeader("Mcp-Session-Id", `${++this.session}`);
    else if (!this.fixture.isModern && headers["mcp-session-id"] !== `${this.session}`) {
      return reply.writeHead(headers["mcp-session-id"] ? 404 : 400).end("No such session");
    }
    const send = (event) => {
      if (!reply.headersSent) reply.writeHead(200, { "Content-Type": "text/event-stream" });
      reply.write(`: hello\r\nevent: message\r\ndata: ${JSON.stringify(event)}\r\n\r\n`);
    };
    if (method === "GET") this.fixture.broadcast = send;
    this.messages.push(method === "POST" ? message : { method });
    if (method !== "POST") return method === "GET" || reply.end();
    reply.on("close", () => {
      if (reply.writableEnded || !this.fixture.isModern) return;
      const cancel = { method: "notifications/cancelled", params: { requestId: message.id } };
      this.messages.push(cancel);
      this.fixture.take(cancel);
    });
    const response = await this.fixture.take(message, send);
    if (!response) return reply.writeHead(202).end();
    if (this.replies === "JSON" && !reply.headersSent) {
      return reply.setHeader("Content-Type", "application/json").end(JSON.stringify(response));
    }
    send(response);
    reply.end();
  }
}

/** Calls to the tools of the server `name`, by way of `mcp_server_run_tool`. */
export function wrapped(tools, name = "s") {
  return new Tools(({ name: tool, arguments: input }, options) =>
    tools.attempt("mcp_server_run_tool", { name, tool, input }, options),
  );
}

/** Starts a gateway on `home` with these `mcpServers`. */
export async function serve(t, home, mcpServers) {
  const config = JSON.parse(home.text(".deskhand/config.json"));
  home.write({ ".deskhand/config.json": JSON.stringify({ ...config, mcpServers }) });
  const gateway = await new Gateway(t, home).start();
  const { http: endpoint, tools } = gateway;
  return { home, project: home.project, gateway, http: endpoint, tools, run: wrapped(tools) };
}

/**
 * A gateway with the fixture as the server `s`, `over` stdio or HTTP, and `settings` in its entry.
 * `ways` has calls to its tools by each way in. Other options are the home's and the server's.
 */
export async function startBehind(t, { over = "stdio", settings, ...options } = {}) {
  const home = new Home(t, options);
  const server =
    over === "stdio" ? new StdioServer(t, home, options) : await HttpServer.start(t, options);
  const started = await serve(t, home, { s: { ...server.entry, ...settings } });
  const { tools, run, http: endpoint } = started;
  const whole = new Endpoint(t, `${endpoint.url}/s`, endpoint.token);
  const exposed = new Tools((call, meta) => tools.attempt(`s_${call.name}`, call.arguments, meta));
  return { ...started, server, whole, ways: { wrapped: run, exposed, whole: whole.tools } };
}

function transportTo({ url, token, env, root }) {
  if (!url) return new StdioClientTransport({ command: DESKHAND, args: ["stdio"], env, cwd: root });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return new StreamableHTTPClientTransport(url, { requestInit });
}

/**
 * The official client of `era`, at an endpoint or on a home's `deskhand stdio`. `answers` maps the
 * method of a question to its handler.
 */
export async function officialClient(t, place, era, answers = {}) {
  const capabilities = Object.fromEntries(Object.keys(answers).map((it) => [it.split("/")[0], {}]));
  const versionNegotiation = { mode: era === "modern" ? { pin: MODERN } : "legacy" };
  const client = new Client(CLIENT_INFO, { capabilities, versionNegotiation });
  for (const [method, handler] of Object.entries(answers))
    client.setRequestHandler(method, handler);
  defer(t, () => client.close());
  await client.connect(transportTo(place));
  const tools = new Tools((params, { _meta, ...options }) =>
    client.callTool({ ...params, _meta }, options),
  );
  return { client, tools };
}
