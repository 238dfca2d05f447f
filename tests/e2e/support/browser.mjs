// The browser tools as a model uses them, and local pages for them to open.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { startGateway } from "./gateway.mjs";
import { approving, conversation, lacks } from "./owner.mjs";
import { isAlive } from "./processes.mjs";
import { defer, test } from "./test.mjs";

/** For what is expected to come. */
export const PATIENT = { timeoutMs: 30_000 };
/** For what is expected not to. */
export const AT_ONCE = { timeoutMs: 0 };

/** A web server on loopback, which is two sites to a browser: `origin` and `otherOrigin`. */
export class Site {
  /** The path of each request. */
  requests = [];
  #routes = new Map();

  static async start(t, address = "127.0.0.1") {
    const site = new Site();
    const server = http.createServer((request, response) => site.#answer(request, response));
    defer(t, () => {
      server.close();
      server.closeAllConnections();
    });
    await once(server.listen(0, address), "listening");
    site.host = `${address}:${server.address().port}`;
    site.origin = `http://${site.host}`;
    site.otherOrigin = `http://localhost:${server.address().port}`;
    return site;
  }

  /** Serves HTML, or lets `content(response, request)` answer. Returns its URL. */
  add(content, path = `/${this.#routes.size}`) {
    this.#routes.set(path, content);
    return this.origin + path;
  }

  /** As `add`, on the other site. */
  addOther(content) {
    return this.add(content).replace(this.origin, this.otherOrigin);
  }

  /** A URL that answers only after `release()`, and that says when it is `asked` for. */
  hold(body = "") {
    const held = {};
    const released = new Promise((resolve) => Object.assign(held, { release: resolve }));
    held.asked = new Promise((resolve) => {
      held.url = this.add((response) => {
        resolve();
        released.then(() => response.end(body));
      });
    });
    return held;
  }

  #answer(request, response) {
    const { pathname } = new URL(request.url, this.origin);
    const content = this.#routes.get(pathname);
    this.requests.push(pathname);
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    if (typeof content === "function") return content(response, request);
    if (content !== undefined) return response.end(`<!doctype html>${content}`);
    response.writeHead(pathname === "/favicon.ico" ? 204 : 404).end("No such page");
  }
}

/** One conversation's browser, with an owner who approves. Its methods resolve to a reply's text. */
export class Visitor {
  constructor({ home, gateway, site }, label = "visitor") {
    this.options = conversation(label);
    this.site = site;
    // The gateway may be restarted.
    this.tools = approving(home, { attempt: (...call) => gateway.tools.attempt(...call) });
  }

  call(tool, args) {
    return this.tools.call(`browser_${tool}`, args, this.options);
  }

  attempt(tool, args) {
    return this.tools.attempt(`browser_${tool}`, args, this.options);
  }

  failure(tool, args) {
    return this.tools.failure(`browser_${tool}`, args, this.options);
  }

  async open(url, args) {
    return (await this.call("open", { url, ...args })).text;
  }

  /** Opens a new page of the site. */
  show(html, args) {
    return this.open(this.site.add(html), args);
  }

  async snapshot(args) {
    return (await this.call("snapshot", args)).text;
  }

  /** The outline, once the page shows `text`. */
  expect(text, args) {
    return this.snapshot({ waitFor: text, ...PATIENT, ...args });
  }

  async act(action, target, args) {
    return (await this.call("act", { action, target, ...PATIENT, ...args })).text;
  }

  async evaluate(script) {
    return JSON.parse(bodyOf((await this.call("evaluate", { script })).text));
  }
}

/** A reply without its first line, which has the page's title and address. */
export const bodyOf = (text) => text.slice(text.indexOf("\n") + 1).trimEnd();

/** The reference of the first control whose description starts with `words`. */
export function referenceOf(text, words) {
  const all = [...text.matchAll(/\[((?:e\d+\/)*e\d+) /g)];
  const found = all.find((match) => text.startsWith(words, match.index + match[0].length));
  assert.ok(found, `no ${words} in:\n${text}`);
  return found[1];
}

/** Checks for each of `parts`, in a text whose references are left out. */
export function assertShows(text, ...parts) {
  const plain = text.replace(/\[(e\d+\/)*e\d+ /g, "[");
  for (const part of parts) assert.ok(plain.includes(part), `no ${part} in:\n${text}`);
}

/** A test with a gateway, a `site` and a `visitor`. The options are those of `Home`. */
export function browsing(name, { config, ...options }, body) {
  return test(name, async (t) => {
    const settings = { tools: { profile: "full" }, dashboard: { port: 0 }, ...config };
    const started = await startGateway(t, { ...options, config: settings });
    if (lacks(t, started.home, "chromium")) return;
    const all = { ...started, site: await Site.start(t) };
    await body(t, { ...all, visitor: new Visitor(all) });
  });
}

function procFile(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return ""; // The process has gone.
  }
}

/** The Chromium processes below this gateway, as `{pid, command}`, each before its children. */
export function chromiumsOf(gateway) {
  const all = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = all.map((pid) => /^PPid:\s+(\d+)/m.exec(procFile(pid, "status"))?.[1]);
  const below = (parent) =>
    all.filter((_, at) => parents[at] === parent).flatMap((pid) => [pid, ...below(pid)]);
  return below(String(gateway.pid))
    .filter((pid) => procFile(pid, "comm").startsWith("chrom") && isAlive(pid))
    .map((pid) => ({ pid: Number(pid), command: procFile(pid, "cmdline").replaceAll("\0", " ") }));
}

/** The TCP sockets on which a process listens, as lines of the kernel's table. */
export function listenersOf(pid) {
  const held = fs.readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return ""; // It has just been closed.
    }
  });
  return `${procFile(pid, "net/tcp")}${procFile(pid, "net/tcp6")}`.split("\n").filter((line) => {
    const fields = line.trim().split(/\s+/);
    return fields[3] === "0A" && held.includes(`socket:[${fields[9]}]`);
  });
}
