// A stand-in ACP agent. Its argument says how it behaves.
import fs from "node:fs";
import { createInterface } from "node:readline";

const behaviour = process.argv[2];
const waiting = new Map();

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
const say = (text) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

function ask(id, method, params) {
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

async function work({ prompt }) {
  if (behaviour === "refuses") return { stopReason: "refusal" };
  if (behaviour === "crashes") process.exit(3);
  if (behaviour === "pauses") {
    update({ sessionUpdate: "tool_call", toolCallId: "0", title: "Paused" });
    await fs.promises.open(`${process.env.DESK}/gate`).then((it) => it.read(Buffer.alloc(1)));
  }
  update({ sessionUpdate: "tool_call", toolCallId: "1", title: "Write acp.json" });
  // Its own ids are those that the client uses too.
  const unknown = await ask(3, "fs/read_text_file", { sessionId: "s", path: "/a" });
  const kinds = behaviour === "insists" ? ["reject_once"] : ["allow_always", "allow_once"];
  const options = kinds.map((kind) => ({ kind, name: kind, optionId: `id-${kind}` }));
  const { result } = await ask("p", "session/request_permission", { sessionId: "s", options });
  if (result.outcome.outcome === "selected") {
    const seen = { prompt, unknown: unknown.error.code, chosen: result.outcome.optionId };
    fs.appendFileSync("acp.json", JSON.stringify(seen));
  }
  say("All ");
  say("done.");
  return { stopReason: "end_turn" };
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return waiting.get(id)(message);
  fs.appendFileSync(`${process.env.DESK}/methods`, `${method}\n`);
  if (method === "initialize") return send({ id, result: { protocolVersion: 1 } });
  if (method === "session/prompt") return send({ id, result: await work(params) });
  if (behaviour === "logged-out") return send({ id, error: { code: -32000, message: "No" } });
  process.chdir(params.cwd);
  send({ id, result: { sessionId: "s" } });
});

if (behaviour === "lingers") setInterval(() => {}, 1000);
