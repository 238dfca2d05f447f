// The command that the suite's client scenarios run. It puts the server at the URL given behind a
// new gateway, and uses all that the server offers. The caller is a legacy one, which leaves the
// modern era's headers, retries and rounds of questions to the gateway.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { startGateway } from "./gateway.mjs";
import { CLIENT_INFO } from "./messages.mjs";
import { defer } from "./test.mjs";

const { toolCalls } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const SAMPLES = { string: "text", number: 2, integer: 2, boolean: true };

function callOf({ name, inputSchema: { properties = {} } }, tools) {
  if (name === "json_schema_echo") {
    const { inputSchema } = tools.find((tool) => tool.name === "json_schema_2020_12_tool");
    return { name, arguments: { schema: inputSchema } };
  }
  const entries = Object.entries(properties).map(([key, { type }]) => [key, SAMPLES[type]]);
  return { name, arguments: Object.fromEntries(entries) };
}

async function useTools(client) {
  const { tools } = await client.listTools();
  // That scenario's server lists a tool that it cannot run.
  if (process.env.MCP_CONFORMANCE_SCENARIO === "json-schema-ref-no-deref") return;
  for (const call of toolCalls ?? tools.map((tool) => callOf(tool, tools))) {
    const result = await client.callTool(call);
    if (result.isError) throw new Error(`${call.name} failed: ${JSON.stringify(result)}`);
  }
}

async function drive(t, url) {
  const { http } = await startGateway(t, { config: { mcpServers: { suite: { url } } } });
  const capabilities = { elicitation: { form: { applyDefaults: true } } };
  const client = new Client(CLIENT_INFO, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
  defer(t, () => client.close());
  const endpoint = new URL(`${http.url}/suite?key=${http.token}`);
  await client.connect(new StreamableHTTPClientTransport(endpoint));
  const offered = client.getServerCapabilities();
  if (offered.tools) await useTools(client);
  if (offered.resources) {
    for (const { uri } of (await client.listResources()).resources)
      await client.readResource({ uri });
  }
  if (offered.prompts) {
    for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
  }
}

let cleanUp;
try {
  await drive({ after: (steps) => (cleanUp = steps) }, process.argv[2]);
} finally {
  await cleanUp?.();
}
