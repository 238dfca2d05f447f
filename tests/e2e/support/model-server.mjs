// A scripted model for the real coding agents: it asks for each tool call in turn, then says "Done".
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { defer, until } from "./test.mjs";

export const FINAL_TEXT = "Done.";

const flatten = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");

const anthropic = {
  results: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => flatten(block.content)),

  events({ call, text, stop }, id) {
    const name = call?.server ? `mcp__${call.server}__${call.name}` : call?.name;
    const block = call ? { type: "tool_use", id, name, input: {} } : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text };
    const stop_reason = stop ?? (call ? "tool_use" : "end_turn");
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { type: "message", role: "assistant", model: "scripted", content: [], usage };
    return [
      { type: "message_start", message: { id: `msg_${randomUUID()}`, ...message } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai = {
  results: (body) =>
    body.input
      .filter((item) => item.type === "function_call_output")
      .map((item) => flatten(item.output)),

  events({ call, text, failure }, id) {
    if (failure) return [{ type: "response.failed", response: { id, error: failure } }];
    const item = call
      ? {
          type: "function_call",
          call_id: id,
          namespace: call.server && `mcp__${call.server}`,
          name: call.name,
          arguments: JSON.stringify(call.input),
        }
      : {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text }],
        };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}` } },
    ];
  },
};

const APIS = { "/v1/messages": anthropic, "/v1/responses": openai };

/** A step that the model never answers. */
export const HANG = () => new Promise(() => {});

/** A step that is answered with `step` once the test calls its `release`. */
export function held(step) {
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve(step);
  });
  return Object.assign(() => released, { release });
}

function answer(response, api, step, id) {
  if (step.status) {
    response.writeHead(step.status, { "Content-Type": "application/json", ...step.headers });
    return response.end(JSON.stringify({ type: "error", error: step.error }));
  }
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const event of api.events({ text: FINAL_TEXT, call: step.name && step, ...step }, id)) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/**
 * Serves the step of `script` whose index is the number of tool results in the request. A step is:
 * - `{name, input}`, a tool call, plus `server` for a tool of an MCP server;
 * - `{text}`, last words, plus Anthropic's `stop` reason, or `{failure}`, OpenAI's failed response;
 * - `{status, error, headers}`, an HTTP error;
 * - or a function that resolves to one of those.
 *
 * The returned model has its `url`, its `script`, the `requests` it got with their `headers`, and
 * the text of the tool `results` it was shown. `asked(index)` waits until a step is asked for.
 */
export async function startModel(t, script, { host = "127.0.0.1" } = {}) {
  const model = { script, requests: [], headers: [], results: [] };
  model.asked = (index) =>
    until(
      `the model is asked for step ${index}`,
      () => model.requests.length > 0 && model.results.length >= index,
    );
  const server = http.createServer(async (request, response) => {
    const api = request.method === "POST" && APIS[request.url.split("?")[0]];
    const body = api && (await json(request).catch(() => undefined));
    if (!body) return response.writeHead(404).end();
    const results = api.results(body);
    model.requests.push(body);
    model.headers.push(request.headers);
    if (results.length > model.results.length) model.results = results;
    const step = script[results.length] ?? {};
    const ready = typeof step === "function" ? await step() : step;
    answer(response, api, ready, `call_${results.length}`);
  });
  await once(server.listen(0, host), "listening");
  defer(t, () => {
    server.close();
    server.closeAllConnections();
  });
  model.url = `http://${host}:${server.address().port}`;
  return model;
}
