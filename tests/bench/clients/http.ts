// MCP over Streamable HTTP, on one kept-alive connection.

import { Connection } from "./connection.ts";
import { McpClient, type Message, protocolVersion } from "./mcp.ts";
import { header } from "./response.ts";

export class HttpClient extends McpClient {
  /** Sent with each request; gains the session id on initialising. */
  readonly headers = [
    "Content-Type: application/json",
    "Accept: application/json, text/event-stream",
    `MCP-Protocol-Version: ${protocolVersion}`,
  ];
  private readonly connection: Connection;
  private hasSession = false;

  constructor(
    readonly url: URL,
    token?: string,
  ) {
    super();
    this.connection = new Connection(url, this.headers);
    if (token) this.headers.push(`Authorization: Bearer ${token}`);
  }

  close(): void {
    this.connection.close();
  }

  protected async exchange(json: string): Promise<Message | undefined> {
    const { head, body } = await this.connection.post(this.url.pathname, json);
    const session = this.hasSession ? undefined : header(head, "mcp-session-id");
    if (session) this.headers.push(`Mcp-Session-Id: ${session}`);
    this.hasSession = true;
    if (body.startsWith("{")) return JSON.parse(body);
    // In an event stream the response is the last event.
    const data = body.split("\n").findLast((line) => line.startsWith("data:"));
    return data ? JSON.parse(data.slice("data:".length)) : undefined;
  }

  protected async notify(json: string): Promise<void> {
    await this.connection.post(this.url.pathname, json, 202);
  }
}
