// Concurrent HTTP callers. A client in Node would be the bottleneck, so wrk sends the requests.

import { join } from "node:path";
import { benchDir } from "../support/paths.ts";
import { run } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import type { HttpClient } from "./http.ts";

export interface Load {
  callers: number;
  seconds: number;
  /** Stops early after about this many calls. */
  atMost?: number;
  /** A JSON-RPC request without `jsonrpc` and `id`. */
  request: object;
  /** Text that every reply must hold. */
  expected: string;
}

export interface LoadResult {
  calls: number;
  wrong: number;
  seconds: number;
  p50Ms: number;
  p99Ms: number;
  /** Processor time that wrk itself used. */
  cpuSeconds: number;
}

const maxCalls = 1_000_000;
// Request ids must not repeat within a session, so each run gets a range of its own.
let firstId = 0;

/** Loads the session that `client` opened; throws if any reply was wrong or lost. */
export function runLoad(scratch: Scratch, client: HttpClient, load: Load): LoadResult {
  firstId += 2 * maxCalls;
  const output = run(scratch, [
    "wrk",
    "--threads=1",
    `--connections=${load.callers}`,
    `--duration=${load.seconds}s`,
    `--script=${join(benchDir, "clients/wrk.lua")}`,
    ...client.headers.map((header) => `--header=${header}`),
    client.url.href,
    "--",
    JSON.stringify(load.request),
    load.expected,
    String(firstId),
    String(Math.min(load.atMost ?? maxCalls, maxCalls)),
  ]);
  const result: LoadResult = JSON.parse(output.slice(output.lastIndexOf("{")));
  if (result.wrong > 0 || result.calls === 0) {
    throw new Error(`${result.wrong} wrong or lost replies in ${result.calls} calls`);
  }
  return result;
}
