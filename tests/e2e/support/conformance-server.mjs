// The server behind the gateway in the conformance tests. It speaks one revision only, so that
// the gateway must translate. As a program, it serves the revision given to it on stdio.
import { createHmac, randomBytes } from "node:crypto";
import http from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { CAPABILITIES, METHODS, RpcError } from "./conformance-features.mjs";
import { LEGACY, META, MODERN, notification, request } from "./messages.mjs";

export const SERVER_SCRIPT = fileURLToPath(import.meta.url);

const SERVER_INFO = { name: "conformance-fixture", version: "1.0.0" };
const LOG_LEVEL = "io.modelcontextprotocol/logLevel";

function requireCapabilities(questions, offered) {
  const needed = Object.values(questions).map(({ method }) => method.split("/")[0]);
  const missing = needed.filter((capability) => !offered[capability]);
  if (missing.length === 0) return;
  const requiredCapabilities = Object.fromEntries(missing.map((capability) => [capability, {}]));
  throw new RpcError(-32021, `The client lacks ${missing}.`, { requiredCapabilities });
}

function handler(methods, method) {
  if (!methods[method]) throw new RpcError(-32601, `There is no method ${method}.`);
  return methods[method];
}

function reporting({ params }, send, wantsLogs) {
  const progressToken = params._meta?.progressToken;
  return {
    log(data) {
      if (wantsLogs) send(notification("notifications/message", { level: "info", data }));
    },
    progress(progress, total) {
      if (progressToken === undefined) return;
      send(notification("notifications/progress", { progressToken, progress, total }));
    },
  };
}

class LegacyServer {
  /** Sends what belongs to no request. */
  stream = () => {};
  #capabilities;
  #questions = new Map();
  #methods = {
    ...METHODS,
    initialize: ({ capabilities }) => {
      this.#capabilities = capabilities;
      return { protocolVersion: LEGACY, capabilities: CAPABILITIES, serverInfo: SERVER_INFO };
    },
    ping: () => ({}),
    "logging/setLevel": () => ({}),
    "resources/subscribe": () => ({}),
    "resources/unsubscribe": () => ({}),
  };

  answer(message, send) {
    return handler(this.#methods, message.method)(message.params, {
      ...reporting(message, send, true),
      capabilities: this.#capabilities,
      announce: (list) => this.stream(notification(`notifications/${list}/list_changed`)),
      ask: (questions) => {
        requireCapabilities(questions, this.#capabilities);
        return Promise.all(Object.values(questions).map((question) => this.#ask(question, send)));
      },
    });
  }

  hear({ id, method, result, error }) {
    if (method) return;
    const { resolve, reject } = this.#questions.get(id);
    this.#questions.delete(id);
    if (error) reject(new RpcError(-32603, error.message));
    else resolve(result);
  }

  #ask({ method, params }, send) {
    const question = request(method, params);
    return new Promise((resolve, reject) => {
      this.#questions.set(question.id, { resolve, reject });
      send(question);
    });
  }
}

/** Each round runs a call afresh, with the answers so far kept in its signed `requestState`. */
class ModernServer {
  #key = randomBytes(16);
  #listeners = new Map();
  #methods = {
    ...METHODS,
    "server/discover": () => ({ supportedVersions: [MODERN], capabilities: CAPABILITIES }),
  };

  async answer(message, send) {
    const { method, params } = message;
    if (params._meta?.[META.version] !== MODERN)
      throw new RpcError(-32602, "Not a modern request.");
    if (method === "subscriptions/listen") return this.#listen(message, send);
    const capabilities = params._meta[META.capabilities];
    const answers = { ...params.inputResponses, ...this.#unseal(params.requestState) };
    const result = await new Promise((resolve, reject) => {
      const ask = (questions) => {
        requireCapabilities(questions, capabilities);
        const open = Object.entries(questions).filter(([key]) => !isObject(answers[key]));
        if (open.length === 0) return Promise.resolve(answers);
        const inputRequests = Object.fromEntries(open);
        resolve({ resultType: "input_required", inputRequests, requestState: this.#seal(answers) });
        return new Promise(() => {});
      };
      const call = {
        ...reporting(message, send, params._meta[LOG_LEVEL]),
        isModern: true,
        capabilities,
        announce: (list) => this.#announce(list),
        ask,
      };
      Promise.resolve(handler(this.#methods, method)(params, call)).then(resolve, reject);
    });
    const caching = /\/(list|read|discover)$/.test(method) && { ttlMs: 0, cacheScope: "private" };
    return {
      resultType: "complete",
      ...caching,
      ...result,
      _meta: { [META.serverInfo]: SERVER_INFO },
    };
  }

  hear({ method, params }) {
    if (method === "notifications/cancelled") this.#listeners.delete(params.requestId);
  }

  #listen({ id, params: { notifications } }, send) {
    const tell = (method, params) =>
      send(notification(method, { ...params, _meta: { [META.subscriptionId]: id } }));
    tell("notifications/subscriptions/acknowledged", { notifications });
    this.#listeners.set(id, { notifications, tell });
    return new Promise(() => {});
  }

  #announce(list) {
    for (const { notifications, tell } of this.#listeners.values()) {
      if (notifications[`${list}ListChanged`]) tell(`notifications/${list}/list_changed`);
    }
  }

  #signed(payload) {
    return `${payload}.${createHmac("sha256", this.#key).update(payload).digest("hex")}`;
  }

  #seal(answers) {
    const valid = Object.entries(answers).filter(([, answer]) => isObject(answer));
    return this.#signed(Buffer.from(JSON.stringify(valid)).toString("base64url"));
  }

  #unseal(state) {
    if (state === undefined) return {};
    const [payload] = state.split(".");
    if (state !== this.#signed(payload)) throw new RpcError(-32602, "The state was altered.");
    return Object.fromEntries(JSON.parse(Buffer.from(payload, "base64url").toString()));
  }
}

const isObject = (value) => typeof value === "object" && value !== null;
const isRequest = ({ id, method }) => id !== undefined && method !== undefined;
const serverFor = (revision) => (revision === MODERN ? new ModernServer() : new LegacyServer());

async function respond(server, message, send) {
  const response = { jsonrpc: "2.0", id: message.id };
  try {
    return { ...response, result: await server.answer({ params: {}, ...message }, send) };
  } catch (error) {
    return { ...response, error: error.json ?? { code: -32603, message: error.stack } };
  }
}

/** An HTTP server, not yet listening. It answers in JSON unless it has more than one message. */
export function httpServer(revision) {
  const server = serverFor(revision);
  const statuses = revision === MODERN ? { "-32021": 400, "-32601": 404 } : {};
  return http.createServer(async (incoming, reply) => {
    const openStream = () => reply.writeHead(200, { "Content-Type": "text/event-stream" });
    const send = (message) => {
      if (!reply.headersSent) openStream();
      reply.write(`data: ${JSON.stringify(message)}\n\n`);
    };
    if (incoming.method === "GET" && revision !== MODERN) {
      server.stream = send;
      return openStream().flushHeaders();
    }
    if (incoming.method !== "POST") return reply.writeHead(405).end();
    const message = await json(incoming);
    if (!isRequest(message)) {
      server.hear(message);
      return reply.writeHead(202).end();
    }
    const response = await respond(server, message, send);
    if (reply.headersSent) {
      send(response);
      return reply.end();
    }
    reply.writeHead(statuses[response.error?.code] ?? 200, { "Content-Type": "application/json" });
    reply.end(JSON.stringify(response));
  });
}

function serveStdio(revision) {
  const server = serverFor(revision);
  const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
  server.stream = send;
  createInterface({ input: process.stdin }).on("line", async (line) => {
    const message = JSON.parse(line);
    if (isRequest(message)) send(await respond(server, message, send));
    else server.hear(message);
  });
}

if (process.argv[1] === SERVER_SCRIPT) serveStdio(process.argv[2]);
