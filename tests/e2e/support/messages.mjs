// JSON-RPC messages for both protocol eras, and a view of tool results.
import assert from "node:assert/strict";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";
export const LEGACY_VERSIONS = ["2025-03-26", "2025-06-18", LEGACY];

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
};

export const CLIENT_INFO = { name: "deskhand-tests", version: "1.0.0" };

let lastId = 0;

export function request(method, params = {}, id = ++lastId) {
  return { jsonrpc: "2.0", id, method, params };
}

export function modernRequest(method, params = {}, id = ++lastId) {
  const _meta = { [META.version]: MODERN, [META.capabilities]: {}, ...params._meta };
  return request(method, { ...params, _meta }, id);
}

export function notification(method, params = {}) {
  return { jsonrpc: "2.0", method, params };
}

export function initialize(protocolVersion = LEGACY) {
  return request("initialize", { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO });
}

/** The headers that must mirror a modern request's body. */
export function modernHeaders({ method, params }) {
  return { "MCP-Protocol-Version": MODERN, "Mcp-Method": method, "Mcp-Name": params.name };
}

export function textOf(result) {
  return result.content
    .filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("\n");
}

/** Tool calls on top of any `send(params, options)` that resolves to a tools/call result. */
export class Tools {
  #send;

  constructor(send) {
    this.#send = send;
  }

  /** The result as sent, plus its `text`, its structured `data` and its `meta` fields. */
  async attempt(name, args = {}, options = {}) {
    const result = await this.#send({ name, arguments: args }, options);
    const { structuredContent: data, _meta } = result;
    return { ...result, text: textOf(result), data, meta: _meta?.deskhand };
  }

  /** A call that must succeed. */
  async call(name, args, options) {
    const result = await this.attempt(name, args, options);
    assert.ok(!result.isError, `${name} failed: ${result.text}`);
    return result;
  }

  /** A call that must fail. Resolves to `{code, message}`. */
  async failure(name, args, options) {
    const result = await this.attempt(name, args, options);
    assert.equal(result.isError, true, `${name} succeeded: ${result.text.slice(0, 500)}`);
    return result.data.error;
  }
}
