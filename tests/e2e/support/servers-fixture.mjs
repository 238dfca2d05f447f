// An MCP server of either era that does as it is told, good or bad. As a program it serves stdio:
// `servers-fixture.mjs JOURNAL ERA [QUIRK...]`. It imports nothing but Node's own modules.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const KEY = "io.modelcontextprotocol/";
export const NOTE = "note://one";
export const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
export const ELICIT = {
  method: "elicitation/create",
  params: {
    message: "Who are you?",
    requestedSchema: { type: "object", properties: { name: { type: "string" } } },
  },
};
export const SAMPLE = {
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text: "Hi" } }], maxTokens: 9 },
};
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

const said = (text) => ({ content: [{ type: "text", text }] });
const refusal = (code, message) => Object.assign(new Error(message), { code });

/** Each takes the arguments and the call: `{server, params, notify, ask}`. */
const TOOLS = {
  echo: ({ text = "" }) => ({ ...said(text), structuredContent: { text } }),
  image: () => ({ content: [{ type: "image", data: PIXEL, mimeType: "image/png" }] }),
  launch: () => said(JSON.stringify({ argv: process.argv, env: process.env, cwd: process.cwd() })),
  read: ({ path }) => said(fs.readFileSync(path, "utf8")),
  write: ({ path }) => said(fs.appendFileSync(path, "written\n") ?? "written"),
  big: ({ bytes }) => said("x".repeat(bytes)),
  spawn: ({ command }) =>
    said(`${spawn("sh", ["-c", command], { detached: true, stdio: "ignore" }).pid}`),
  refuse: ({ text }) => Promise.reject(refusal(-32000, text)),
  die: (_, { server }) => new Promise(() => server.die()),
  hold: (_, { server }) => new Promise((resolve) => server.held.push(() => resolve(said("done")))),
  release: (_, { server }) => said(`${server.held.splice(0).map((go) => go()).length}`),
  progress({ text }, call) {
    const progressToken = call.params._meta?.progressToken;
    call.notify("notifications/progress", { progressToken, progress: 1, total: 2, message: text });
    return TOOLS.hold({}, call);
  },
  log({ text }, { notify }) {
    notify("notifications/message", { level: "debug", data: "chatter" });
    notify("notifications/message", { level: "error", data: text });
    return said("logged");
  },
  announce: ({ what, uri }, { server }) => said(server.announce(what, uri) ?? "announced"),
  reword({ text }, { server }) {
    server.description = text;
    return said(server.announce("tools/list_changed") ?? "reworded");
  },
  ask: (question, { ask }) => ask(question),
  /** Asks once `prod` is called, which answers when the question has been. */
  askLater: (question, { server, ask }) =>
    new Promise((resolve) => server.held.push(() => ask(question).then(resolve))),
  prod: (_, { server }) =>
    server.held
      .pop()()
      .then(() => said("prodded")),
};

export class Fixture {
  held = [];
  description = "Says it back";
  /** Sends a legacy message that belongs to no request. */
  broadcast = () => {};
  die = () => process.exit(7);
  #answers = new Map();
  #watched = new Set();
  #listeners = new Map();

  constructor(era) {
    this.isModern = era === "modern";
  }

  announce(what, uri) {
    const method = `notifications/${what}`;
    if (!this.isModern && (!uri || this.#watched.has(uri))) {
      this.broadcast({ jsonrpc: "2.0", method, params: { uri } });
    }
    for (const [id, { wanted, send }] of this.#listeners) {
      if (uri && !wanted.resourceSubscriptions?.includes(uri)) continue;
      send({ jsonrpc: "2.0", method, params: { uri, _meta: { [`${KEY}subscriptionId`]: id } } });
    }
  }

  /** Resolves to the response, if one is due. `send` takes what comes before it. */
  async take(message, send) {
    const { id, method, params = {} } = message;
    if (!method) return this.#answers.get(id)(message.result ?? { error: message.error });
    if (method === "notifications/cancelled") this.#listeners.delete(params.requestId);
    if (id === undefined) return;
    try {
      const result = await this.#answer(id, method, params, send);
      const modern = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
      // Libraries differ in where they put the id.
      if (!this.isModern) return { result, jsonrpc: "2.0", id };
      return { jsonrpc: "2.0", id, result: { ...modern, ...result } };
    } catch ({ code, message: text }) {
      if (typeof code === "number") return { jsonrpc: "2.0", id, error: { code, message: text } };
      return { jsonrpc: "2.0", id, result: { ...said(text), isError: true } };
    }
  }

  #answer(id, method, params, send) {
    const notify = (name, body) => send({ jsonrpc: "2.0", method: name, params: body });
    const serverInfo = { name: "fixture", version: "1" };
    const greeting = { capabilities: CAPABILITIES, instructions: "Be kind." };
    const ask = (question) => this.#ask(question, params, send);
    const legacy = {
      initialize: () => ({ ...greeting, serverInfo, protocolVersion: params.protocolVersion }),
      "logging/setLevel": () => ({}),
      "resources/subscribe": () => this.#watched.add(params.uri) && {},
    };
    const modern = {
      "server/discover": () => ({ ...greeting, supportedVersions: ["2026-07-28"] }),
      "subscriptions/listen": () => {
        this.#listeners.set(id, { wanted: params.notifications, send });
        const _meta = { [`${KEY}subscriptionId`]: id };
        notify("notifications/subscriptions/acknowledged", { ...params, _meta });
        return new Promise(() => {});
      },
    };
    const answer = {
      ...(this.isModern ? modern : legacy),
      "tools/list": () => ({ tools: Object.keys(TOOLS).map((name) => this.#describe(name)) }),
      "tools/call": () => {
        if (!TOOLS[params.name]) throw refusal(-32602, `Unknown tool ${params.name}`);
        return TOOLS[params.name](params.arguments ?? {}, { server: this, params, notify, ask });
      },
      "resources/list": () => ({ resources: [{ uri: NOTE, name: "one" }] }),
      "resources/read": () => ({ contents: [{ uri: params.uri, text: `at ${params.uri}` }] }),
      "prompts/get": () => ({
        messages: [{ role: "user", content: said(params.name).content[0] }],
      }),
      "completion/complete": () => ({ completion: { values: [`${params.argument.value}!`] } }),
    }[method];
    if (!answer) throw refusal(-32601, "Method not found");
    return answer();
  }

  #describe(name) {
    const description = name === "echo" ? this.description : `Does ${name}`;
    const annotations = { readOnlyHint: true, destructiveHint: false };
    return { name, description, inputSchema: { type: "object" }, annotations };
  }

  async #ask(question, { inputResponses, requestState }, send) {
    if (!this.isModern) {
      const id = `question-${this.#answers.size}`;
      const answer = new Promise((resolve) => this.#answers.set(id, resolve));
      send({ jsonrpc: "2.0", id, ...question });
      return said(JSON.stringify(await answer));
    }
    if (requestState === "asked") return said(JSON.stringify(inputResponses.only));
    return {
      resultType: "input_required",
      inputRequests: { only: question },
      requestState: "asked",
    };
  }
}

function serveStdio(journal, era, ...quirks) {
  const has = (quirk) => quirks.includes(quirk);
  const record = (entry) => fs.appendFileSync(journal, `${JSON.stringify(entry)}\n`);
  const send = (message) => {
    if (has("prints-noise"))
      process.stdout.write(Buffer.from('50% \xff\r\n\n{"id":1}\n[1]\n{"a\n', "latin1"));
    process.stdout.write(`${JSON.stringify(message)}${has("prints-noise") ? "\r\n" : "\n"}`);
  };
  const server = Object.assign(new Fixture(era), { broadcast: send });
  record({ method: "start" });
  if (has("stubborn")) {
    process.on("SIGTERM", () => {});
    setInterval(() => {}, 1000);
  }
  createInterface({ input: process.stdin }).on("line", async (line) => {
    const message = JSON.parse(line);
    record(message);
    if (message.method === "server/discover" && has("dies-on-the-probe")) process.exit(1);
    if (message.method === "server/discover" && has("ignores-the-probe")) return;
    if (message.params?.name === "hold" && has("goes-deaf")) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    }
    const response = await server.take(message, send);
    if (response) send(response);
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(...process.argv.slice(2));
