// MCP over Streamable HTTP, on one kept-alive connection.

import { connect, type Socket } from "node:net";
import { McpClient, type Message, protocolVersion } from "./mcp.ts";
import { Pending } from "./pending.ts";
import { header, type Response, ResponseParser } from "./response.ts";

export class HttpClient extends McpClient {
  /** Sent with each request; gains the session id on initialising. */
  readonly headers = [
    "Content-Type: application/json",
    "Accept: application/json, text/event-stream",
    `MCP-Protocol-Version: ${protocolVersion}`,
  ];
  private connection?: { socket: Socket; pending: Pending<Response> };
  private hasSession = false;

  constructor(
    readonly url: URL,
    token?: string,
  ) {
    super();
    if (token) this.headers.push(`Authorization: Bearer ${token}`);
  }

  close(): void {
    this.connection?.socket.destroy();
  }

  protected async exchange(json: string): Promise<Message | undefined> {
    const { head, body } = await this.post(json, 200);
    const session = this.hasSession ? undefined : header(head, "mcp-session-id");
    if (session) this.headers.push(`Mcp-Session-Id: ${session}`);
    this.hasSession = true;
    if (body.startsWith("{")) return JSON.parse(body);
    // In an event stream the response is the last event.
    const data = body.split("\n").findLast((line) => line.startsWith("data:"));
    return data ? JSON.parse(data.slice("data:".length)) : undefined;
  }

  protected async notify(json: string): Promise<void> {
    await this.post(json, 202);
  }

  private async post(json: string, expectedStatus: number): Promise<Response> {
    const { socket, pending } = this.open();
    socket.write(
      `POST ${this.url.pathname} HTTP/1.1\r\nHost: ${this.url.host}\r\n` +
        `${this.headers.join("\r\n")}\r\nContent-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`,
    );
    const response = await pending.wait();
    if (response.status !== expectedStatus) {
      throw new Error(`HTTP ${response.status}: ${response.body.slice(0, 300)}`);
    }
    return response;
  }

  /** Reconnects when the server has closed the connection while others took their turns. */
  private open() {
    if (this.connection?.socket.writable) return this.connection;
    const socket = connect({ host: this.url.hostname, port: Number(this.url.port), noDelay: true });
    const pending = new Pending<Response>();
    const parser = new ResponseParser();
    socket.on("data", (chunk) => {
      const response = parser.push(chunk);
      if (response) pending.resolve(response);
    });
    socket.on("error", (error) => pending.fail(error));
    socket.on("close", () => pending.fail(new Error("the server closed the connection")));
    this.connection = { socket, pending };
    return this.connection;
  }
}
