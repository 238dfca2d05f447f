// The official MCP clients, over each transport and in each era that they speak.
import assert from "node:assert/strict";
import * as current from "@modelcontextprotocol/client";
import * as currentStdio from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as SdkHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { DESKHAND } from "./home.mjs";
import { CLIENT_INFO, MODERN, Tools } from "./messages.mjs";
import { defer } from "./test.mjs";

const sdk = {
  name: "the 1.x SDK",
  Http: SdkHttp,
  Stdio: SdkStdio,
  create: () => new SdkClient(CLIENT_INFO),
  callTool: (client, params, options) => client.callTool(params, undefined, options),
};

const client2 = (era, mode) => ({
  name: `the 2.x client in the ${era} era`,
  era,
  Http: current.StreamableHTTPClientTransport,
  Stdio: currentStdio.StdioClientTransport,
  create: () => new current.Client(CLIENT_INFO, { versionNegotiation: { mode } }),
  callTool: (client, params, options) => client.callTool(params, options),
});

const transports = {
  HTTP: (library, { http }) =>
    new library.Http(http.url, {
      requestInit: { headers: { Authorization: `Bearer ${http.token}` } },
    }),
  stdio: (library, { home }) =>
    new library.Stdio({ command: DESKHAND, args: ["stdio"], env: home.env, cwd: home.root }),
};

async function connect(t, library, transport) {
  const client = library.create();
  const errors = [];
  client.onerror = (error) => errors.push(error);
  defer(t, () => client.close());
  await client.connect(transport);
  if (library.era) assert.equal(client.getProtocolEra(), library.era);
  // Listing first makes the client check later results against the output schemas.
  const { tools: listed } = await client.listTools();
  const tools = new Tools((params, options) => library.callTool(client, params, options));
  return { client, listed, tools, errors };
}

/** Each has a `name`, and `connect(t, gateway)` giving `{client, listed, tools, errors}`. */
export const OFFICIAL_CLIENTS = [
  sdk,
  client2("legacy", "legacy"),
  client2("modern", { pin: MODERN }),
].flatMap((library) =>
  Object.entries(transports).map(([kind, transport]) => ({
    name: `${library.name} over ${kind}`,
    connect: (t, gateway) => connect(t, library, transport(library, gateway)),
  })),
);
