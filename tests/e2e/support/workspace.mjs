// `deskhand workspace`, reached through the official SDK.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { DESKHAND } from "./home.mjs";
import { Endpoint } from "./http.mjs";
import { CLIENT_INFO, Tools } from "./messages.mjs";
import { defer, until } from "./test.mjs";

const argumentsFor = (root, flags) => ["workspace", "--root", root.root, ...flags];

/** Serves the home's project over HTTP. Resolves to its `http` endpoint, and `end(signal)`. */
export async function serveWorkspace(t, home, flags = []) {
  const args = argumentsFor(home.project, ["--transport", "http", "--port", "0", ...flags]);
  const child = spawn(DESKHAND, args, { env: home.env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const end = (signal) => {
    child.kill(signal);
    return exited;
  };
  defer(t, () => end("SIGTERM"));
  for await (const line of createInterface({ input: child.stdout })) {
    const [url] = /http:\S+\/mcp/.exec(line) ?? [];
    if (!url) continue;
    const token = await home.cli(...argumentsFor(home.project, ["--print-token"]));
    return { http: new Endpoint(t, url, token.trim()), end };
  }
  throw new Error(`deskhand ${args.join(" ")} did not start`);
}

/** Connects to a new workspace gateway. Resolves to its `tools`, those `listed`, and `close`. */
export async function openWorkspace(t, home, flags = [], { over = "stdio", root } = {}) {
  const client = new Client(CLIENT_INFO);
  if (over === "stdio") {
    const args = argumentsFor(root ?? home.project, flags);
    const options = { command: DESKHAND, args, env: home.env, stderr: "ignore" };
    await client.connect(new StdioClientTransport(options));
  } else {
    const { url, token } = (await serveWorkspace(t, home, flags)).http;
    const requestInit = { headers: { Authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  }
  const close = () => client.close();
  defer(t, close);
  const { tools: listed } = await client.listTools();
  return { tools: new Tools((params) => client.callTool(params)), listed, close };
}

/** Polls a job, as this mode's clients must, until it has ended. Resolves to the job. */
export function ended(tools, id) {
  return until("the command has ended", async () => {
    const { data } = await tools.call("get_command", { id });
    return !["queued", "running"].includes(data.status) && data;
  });
}

export async function runCommand(tools, command, args) {
  return ended(tools, (await tools.call("start_command", { command, ...args })).data.id);
}
