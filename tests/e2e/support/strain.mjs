// What a gateway uses of the machine, and ways to press it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { modernHeaders, modernRequest } from "./messages.mjs";
import { isAlive, peakBytes, privateBytes } from "./processes.mjs";
import { defer } from "./test.mjs";

export const MB = 1 << 20;

export const toolCall = (name, args, _meta) =>
  modernRequest("tools/call", { name, arguments: args, _meta });

/** A whole modern request, to write to a bare connection. */
export function rawRequest(http, message, headers) {
  const body = JSON.stringify(message);
  const length = { "Content-Length": Buffer.byteLength(body) };
  return http.head({ ...modernHeaders(message), ...length, ...headers }) + body;
}

/** The first `count` values that `promises` give. */
export function firstOf(count, promises) {
  const values = [];
  return new Promise((resolve, reject) => {
    const take = (value) => values.push(value) === count && resolve([...values]);
    for (const promise of promises) promise.then(take, reject);
  });
}

/** Makes a file of `bytes` that starts with `head`. The rest is a hole, and takes no disk space. */
export function writeSparse(folder, name, head, bytes) {
  folder.write({ [name]: head });
  fs.truncateSync(folder.path(name), bytes);
}

function statusOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/status`, "utf8");
  } catch {
    return ""; // The process has gone.
  }
}

const statusField = (pid, name) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(statusOf(pid))?.[1]);

/** Returns a check that the process's peak memory has since grown by less than `bytes`. */
export function watchPeak(pid) {
  const before = peakBytes(pid);
  return (bytes) => {
    const growth = peakBytes(pid) - before;
    assert.ok(growth < bytes, `the peak memory grew by ${Math.round(growth / MB)} MB`);
  };
}

/** Only root may list the gateway's, but since Linux 6.2 anyone may count them. */
const descriptorsOf = (pid) =>
  fs.statSync(`/proc/${pid}/fd`).size || fs.readdirSync(`/proc/${pid}/fd`).length;

/** Zombies count, since each keeps its place in the process table. */
function descendantsOf(root) {
  const all = fs.readdirSync("/proc").map(Number).filter(Boolean);
  const parents = all.map((pid) => statusField(pid, "PPid"));
  const below = (parent) =>
    all.filter((_, at) => parents[at] === parent).flatMap((pid) => [pid, ...below(pid)]);
  return below(root);
}

/** `processes` leaves out the three of each warm sandbox: bwrap, a spawner and a keeper. */
export function usageOf(pid) {
  assert.ok(isAlive(pid), "the gateway has ended");
  const descendants = descendantsOf(pid);
  const sandboxes = descendants.filter((it) => /^Name:\s+bwrap$/m.test(statusOf(it))).length;
  return {
    kilobytes: privateBytes(pid) / 1024,
    descriptors: descriptorsOf(pid),
    threads: statusField(pid, "Threads"),
    sandboxes,
    processes: descendants.length - 3 * sandboxes,
  };
}

/** Lets the gateway open no more descriptors, or about `count` more, until `restore()`. */
export function descriptorLimit(t, { pid, home }) {
  const prlimit = (...args) =>
    execFileSync("prlimit", [`--pid=${pid}`, ...args], { env: home.env, encoding: "utf8" });
  const original = prlimit("--nofile", "--noheadings", "--output=SOFT").trim();
  const restore = () => prlimit(`--nofile=${original}:`);
  defer(t, () => isAlive(pid) && restore());
  return {
    exhaust: () => prlimit("--nofile=3:"),
    // The limit bounds a new descriptor's number, so each open one above it leaves one more.
    leave: (count) => prlimit(`--nofile=${descriptorsOf(pid) + count}:`),
    restore,
  };
}
