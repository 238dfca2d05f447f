// What the conformance suite expects a server to offer, written once for both eras.
// A `run` gets the arguments and the call, which has `ask`, `log`, `progress` and `announce`.

export class RpcError extends Error {
  constructor(code, message, data) {
    super(message);
    this.json = { code, message, data };
  }
}

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII=";
const WAV = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";

const text = (words) => ({ type: "text", text: words });
const image = { type: "image", mimeType: "image/png", data: PNG };
const embedded = (uri) => ({
  type: "resource",
  resource: { uri, mimeType: "text/plain", text: uri },
});
const blocks = (...content) => ({ content });
const report = (value) => blocks(text(JSON.stringify(value)));
const messages = (...all) => ({ messages: all.map((content) => ({ role: "user", content })) });

const string = { type: "string" };
const form = (properties, message = "Fill this in.") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const sample = (prompt) => ({
  method: "sampling/createMessage",
  params: { ...messages(text(prompt)), maxTokens: 100 },
});
const roots = { method: "roots/list", params: {} };
const name = form({ name: string });
const confirm = form({ ok: { type: "boolean" } });

const values = ["value1", "value2"];
const titled = values.map((value) => ({ const: value, title: value.toUpperCase() }));
const options = { type: "string", enum: ["option1", "option2"] };

const asking = (questions) => async (_, call) => report(await call.ask(questions));

function logging(_, call) {
  for (const step of ["begun", "half way", "done"]) call.log(step);
  return report("logged");
}

const changing = (list) => (_, call) => {
  call.announce(list);
  return report("changed");
};

/** By name, less the `test_` that all begin with. `takes` names a tool's string arguments. */
const tools = {
  simple_text: () => report("plain"),
  image_content: () => blocks(image),
  audio_content: () => blocks({ type: "audio", mimeType: "audio/wav", data: WAV }),
  embedded_resource: () => blocks(embedded("test://embedded-resource")),
  multiple_content_types: () => blocks(text("Three kinds"), image, embedded("test://mixed")),
  error_handling: () => ({ ...report("failed, as asked"), isError: true }),
  tool_with_logging: logging,
  logging_tool: logging,
  tool_with_progress(_, call) {
    for (const done of [0, 50, 100]) call.progress(done, 100);
    return report("finished");
  },
  sampling: {
    takes: ["prompt"],
    run: async ({ prompt }, call) => report(await call.ask({ reply: sample(prompt) })),
  },
  elicitation: {
    takes: ["message"],
    run: async ({ message }, call) =>
      report(await call.ask({ user: form({ username: string, email: string }, message) })),
  },
  elicitation_sep1034_defaults: asking({
    defaults: form({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  }),
  elicitation_sep1330_enums: asking({
    choices: form({
      untitledSingle: options,
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { type: "string", enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
      untitledMulti: { type: "array", items: options },
      titledMulti: { type: "array", items: { anyOf: titled } },
    }),
  }),
  missing_capability: asking({ reply: sample("Anything") }),
  streaming_elicitation: asking({ confirm }),
  trigger_tool_change: changing("tools"),
  trigger_prompt_change: changing("prompts"),
  input_required_result_elicitation: asking({ user_name: name }),
  input_required_result_sampling: asking({ capital: sample("The capital of France?") }),
  input_required_result_list_roots: asking({ roots }),
  input_required_result_request_state: async (_, call) =>
    report(["state-ok", await call.ask({ confirm })]),
  input_required_result_multiple_inputs: asking({ name, greeting: sample("Greet me"), roots }),
  input_required_result_multi_round: async (_, call) =>
    report([await call.ask({ name }), await call.ask({ color: form({ color: string }) })]),
  input_required_result_tampered_state: asking({ confirm }),
  async input_required_result_capabilities(_, call) {
    // A legacy server sees the gateway's capabilities, and learns the caller's by being refused.
    const first = call.capabilities.elicitation ? call.ask({ name }) : Promise.reject();
    return report(await first.catch(() => call.ask({ greeting: sample("Greet me") })));
  },
};

const prompts = {
  simple_prompt: () => messages(text("Say something.")),
  prompt_with_arguments: {
    takes: ["arg1", "arg2"],
    run: ({ arg1, arg2 }) => messages(text(`Compare ${arg1} with ${arg2}.`)),
  },
  prompt_with_embedded_resource: {
    takes: ["resourceUri"],
    run: ({ resourceUri }) => messages(embedded(resourceUri), text("Sum this up.")),
  },
  prompt_with_image: () => messages(image, text("Describe this.")),
  input_required_result_prompt: async (_, call) =>
    messages(text(JSON.stringify(await call.ask({ context: form({ context: string }) })))),
};

const resources = {
  "test://static-text": { mimeType: "text/plain", text: "Some text." },
  "test://static-binary": { mimeType: "image/png", blob: PNG },
  "test://watched-resource": { mimeType: "text/plain", text: "It never changes." },
};

const described = (name) => ({ name, description: `The suite's ${name}.` });

function listed(table, shape) {
  return Object.entries(table).map(([key, { takes = [] }]) => ({
    ...described(`test_${key}`),
    ...shape(takes),
  }));
}

function runFrom(table) {
  return (params, call) => {
    const entry = table[params.name.replace(/^test_/, "")];
    if (!entry) throw new RpcError(-32602, `There is no ${params.name}.`);
    return (entry.run ?? entry)(params.arguments ?? {}, call);
  };
}

function read({ uri }, call) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
  const found = id
    ? { mimeType: "application/json", text: JSON.stringify({ id }) }
    : resources[uri];
  if (!found) throw new RpcError(call.isModern ? -32602 : -32002, "No such resource.", { uri });
  return { contents: [{ uri, ...found }] };
}

export const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** The methods that both eras have. */
export const METHODS = {
  "tools/list": () => ({
    tools: listed(tools, (takes) => ({
      inputSchema: {
        type: "object",
        properties: Object.fromEntries(takes.map((argument) => [argument, string])),
      },
    })),
  }),
  "tools/call": runFrom(tools),
  "prompts/list": () => ({
    prompts: listed(prompts, (takes) => ({ arguments: takes.map(described) })),
  }),
  "prompts/get": runFrom(prompts),
  "resources/list": () => ({
    resources: Object.keys(resources).map((uri) => ({ uri, ...described(uri) })),
  }),
  "resources/templates/list": () => ({
    resourceTemplates: [{ uriTemplate: "test://template/{id}/data", ...described("template") }],
  }),
  "resources/read": read,
  "completion/complete": ({ argument }) => ({ completion: { values: [`${argument.value}s`] } }),
};
