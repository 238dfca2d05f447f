// HTTP requests, one at a time, on a kept-alive connection.

import { connect, type Socket } from "node:net";
import { Pending } from "./pending.ts";
import { type Response, ResponseParser } from "./response.ts";

export class Connection {
  private current?: { socket: Socket; pending: Pending<Response> };

  constructor(
    private readonly url: URL,
    private readonly headers: string[],
  ) {}

  close(): void {
    this.current?.socket.destroy();
  }

  async post(path: string, json: string, expectedStatus = 200): Promise<Response> {
    const { socket, pending } = this.open();
    socket.write(
      `POST ${path} HTTP/1.1\r\nHost: ${this.url.host}\r\n` +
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
    if (this.current?.socket.writable) return this.current;
    const socket = connect({ host: this.url.hostname, port: Number(this.url.port), noDelay: true });
    const pending = new Pending<Response>();
    const parser = new ResponseParser();
    socket.on("data", (chunk) => {
      const response = parser.push(chunk);
      if (response) pending.resolve(response);
    });
    socket.on("error", (error) => pending.fail(error));
    socket.on("close", () => pending.fail(new Error("the server closed the connection")));
    this.current = { socket, pending };
    return this.current;
  }
}
