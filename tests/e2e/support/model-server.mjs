// A scripted model for the real coding agents: it asks for each tool call in turn, then says "Done".
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { defer } from "./test.mjs";

export const FINAL_TEXT = "Done.";

const flatten = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");

const anthropic = {
  results: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => flatten(block.content)),

  events(call, id) {
    const name = call?.server ? `mcp__${call.server}__${call.name}` : call?.name;
    const block = call ? { type: "tool_use", id, name, input: {} } : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text: FINAL_TEXT };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { type: "message", role: "assistant", model: "scripted", content: [], usage };
    return [
      { type: "message_start", message: { id: `msg_${id}`, ...message } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai = {
  results: (body) =>
    body.input
      .filter((item) => item.type === "function_call_output")
      .map((item) => flatten(item.output)),

  events(call, id) {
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
          content: [{ type: "output_text", text: FINAL_TEXT }],
        };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}` } },
    ];
  },
};

const APIS = { "/v1/messages": anthropic, "/v1/responses": openai };

/**
 * Serves `calls`, each `{name, input}` plus `server` for a tool of an MCP server. The returned
 * model has its `url`, the `requests` it got, and the text of the tool `results` it was shown.
 */
export async function startModel(t, calls) {
  const model = { requests: [], results: [] };
  const server = http.createServer(async (request, response) => {
    const api = request.method === "POST" && APIS[request.url.split("?")[0]];
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const results = api.results(body);
    model.requests.push(body);
    if (results.length > model.results.length) model.results = results;
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of api.events(calls[results.length], `call_${results.length}`)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(t, () => {
    server.close();
    server.closeAllConnections();
  });
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
