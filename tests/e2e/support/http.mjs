// Raw HTTP, for what the official clients would refuse to send or would hide.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Inbox } from "./inbox.mjs";
import {
  initialize,
  LEGACY,
  modernHeaders,
  modernRequest,
  notification,
  Tools,
} from "./messages.mjs";
import { defer } from "./test.mjs";

/** An HTTP reply, whose JSON-RPC `messages` arrive as one JSON body or as server-sent events. */
class Reply {
  messages = new Inbox();
  /** The body so far. */
  text = "";
  #response;

  constructor(response) {
    this.#response = response;
    this.status = response.statusCode;
    this.headers = response.headers;
    this.type = response.headers["content-type"]?.split(";")[0];
    this.#read().finally(() => this.messages.close());
  }

  /** Waits for the whole body; `json` is then its last message. */
  async finished() {
    this.json = (await this.messages.drain()).at(-1);
    return this;
  }

  disconnect() {
    this.#response.destroy();
  }

  async #read() {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    let parsed = 0;
    try {
      for await (const chunk of this.#response) {
        this.text += decoder.decode(chunk, { stream: true });
        if (this.type === "text/event-stream") parsed = this.#takeEvents(parsed);
      }
    } catch (error) {
      if (error.code === "ECONNRESET" || error.code === "ERR_STREAM_PREMATURE_CLOSE") return;
      throw error;
    }
    if (this.type === "application/json" && this.text) this.messages.push(JSON.parse(this.text));
  }

  #takeEvents(start) {
    const end = this.text.lastIndexOf("\n\n");
    if (end < start) return start;
    for (const event of this.text.slice(start, end).split("\n\n")) {
      const data = event.match(/(?<=^data:).*/gm)?.join("\n");
      if (data?.trim()) this.messages.push(JSON.parse(data));
    }
    return end + 2;
  }
}

/** An MCP endpoint. A header given as undefined is left out. */
export class Endpoint {
  #t;
  #agent = new http.Agent({ keepAlive: true });

  constructor(t, url, token) {
    this.#t = t;
    this.url = new URL(url);
    this.token = token;
    /** Tool calls as stateless requests; the options are the request's `_meta`. */
    this.tools = new Tools(async (params, _meta) => {
      const reply = await this.modern(modernRequest("tools/call", { ...params, _meta }));
      assert.ok(reply.json?.result, `${params.name}: HTTP ${reply.status} ${reply.text}`);
      return reply.json.result;
    });
    defer(t, () => this.#agent.destroy());
  }

  /** Sends a message, or raw text or bytes. Resolves once the reply's headers are in. */
  open(body, { method = "POST", path = this.url.pathname, headers, signal } = {}) {
    const raw = typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const options = { method, path, signal, headers: this.#headers(headers), agent: this.#agent };
    return new Promise((resolve, reject) => {
      const outgoing = http.request(this.url, options, (response) => resolve(new Reply(response)));
      outgoing.on("error", reject);
      outgoing.end(raw);
    });
  }

  /** As `open`, but resolves once the whole reply is in. */
  async send(body, options) {
    return (await this.open(body, options)).finished();
  }

  /** Sends a modern request with the headers that mirror it. */
  modern(message, headers) {
    return this.send(message, { headers: { ...modernHeaders(message), ...headers } });
  }

  /** Does the legacy handshake. Resolves to the headers for later requests. */
  async handshake(version = LEGACY) {
    const reply = await this.send(initialize(version));
    assert.equal(reply.json?.result?.protocolVersion, version, reply.text);
    const headers = {
      "MCP-Protocol-Version": version,
      "Mcp-Session-Id": reply.headers["mcp-session-id"],
    };
    const initialized = await this.send(notification("notifications/initialized"), { headers });
    assert.equal(initialized.status, 202);
    return headers;
  }

  /** A bare connection, for clients that break the rules of HTTP. */
  async socket() {
    const socket = net.connect(Number(this.url.port), this.url.hostname);
    defer(this.#t, () => socket.destroy());
    await once(socket, "connect");
    socket.on("error", () => {}); // The gateway may hang up on such a client.
    return socket;
  }

  /** The head of a POST, to write to `socket()`. */
  head(headers) {
    const lines = Object.entries(this.#headers({ Host: this.url.host, ...headers }));
    const fields = lines.map(([name, value]) => `${name}: ${value}\r\n`).join("");
    return `POST ${this.url.pathname} HTTP/1.1\r\n${fields}\r\n`;
  }

  #headers(extra) {
    const headers = {
      Authorization: `Bearer ${this.token}`,
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      ...extra,
    };
    return Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
  }
}

/** Everything the gateway sends on a bare connection until it closes it. */
export function readToEnd(socket) {
  const chunks = [];
  socket.on("data", (chunk) => chunks.push(chunk));
  return new Promise((resolve) => {
    socket.on("close", () => resolve(Buffer.concat(chunks).toString()));
  });
}
