// What a scenario may ask of a contender. Each job returns the text that a caller would get.

import type { HttpClient } from "../clients/http.ts";
import type { CallTool } from "../clients/mcp.ts";
import type { Scratch } from "../support/scratch.ts";

export interface Contender<Jobs> {
  name: string;
  /** Resolves once the contender has given its first reply. */
  start(scratch: Scratch): Promise<Running<Jobs>>;
}

export type Running<Jobs> = Jobs & { stop(): Promise<void> };

export interface Caller {
  call: CallTool;
}

export interface Reader {
  /** Reads a whole file. Sizes are given for the tools that would otherwise cut it. */
  read(file: { path: string; lines: number; bytes: number }): Promise<string>;
}

export interface Files extends Reader {
  edit(path: string, oldText: string, newText: string): Promise<string>;
}

export interface Shell {
  shell(command: string): Promise<string>;
}

export interface Grep {
  grep(tree: string, literal: string): Promise<string>;
}

export interface Glob {
  /** Finds files at any depth whose name matches `pattern`. */
  glob(tree: string, pattern: string): Promise<string>;
}

export interface Git {
  gitStatus(): Promise<string>;
  gitDiff(): Promise<string>;
}

export interface Server {
  /** The processes whose trees make up the server. */
  pids(): number[];
}

export interface OverHttp {
  http: HttpClient;
  /** The JSON-RPC request that reads a small file. */
  readRequest(path: string): object;
}
