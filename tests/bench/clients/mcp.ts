// A minimal MCP client, the same for every server. The official one would add more time of its
// own than the fastest server takes.

export const protocolVersion = "2025-06-18";

export interface ToolResult {
  content?: { text?: string }[];
  isError?: boolean;
  _meta?: { deskhand?: { status?: string; exitCode?: number; changed?: string[] } };
}

export interface Message {
  id?: number;
  method?: string;
  result?: ToolResult;
}

/** Calls a tool and returns its text; throws if the server reports a failure. */
export type CallTool = (name: string, args: object) => Promise<string>;

export function toolCall(name: string, args: object, conversation?: string): object {
  const _meta = conversation && { "openai/session": conversation };
  return { method: "tools/call", params: { name, arguments: args, _meta } };
}

export function textOf(result: ToolResult): string {
  return (result.content ?? []).map((part) => part.text ?? "").join("\n");
}

export abstract class McpClient {
  private lastId = 0;

  /** Sends a request and returns the next response. */
  protected abstract exchange(json: string): Promise<Message | undefined>;
  protected abstract notify(json: string): Promise<void>;

  async initialize(): Promise<this> {
    const clientInfo = { name: "deskhand-bench", version: "1" };
    const params = { protocolVersion, capabilities: {}, clientInfo };
    await this.request({ method: "initialize", params });
    await this.notify('{"jsonrpc":"2.0","method":"notifications/initialized"}');
    return this;
  }

  readonly call: CallTool = async (name, args) => textOf(await this.request(toolCall(name, args)));

  async request(request: object): Promise<ToolResult> {
    const id = ++this.lastId;
    const reply = await this.exchange(JSON.stringify({ jsonrpc: "2.0", id, ...request }));
    if (reply?.id !== id || !reply.result || reply.result.isError) {
      throw new Error(`request ${id} got ${JSON.stringify(reply)?.slice(0, 400)}`);
    }
    return reply.result;
  }
}
