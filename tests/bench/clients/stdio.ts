// MCP over a child's standard input and output.

import type { Child } from "../support/processes.ts";
import { McpClient, type Message } from "./mcp.ts";
import { Pending } from "./pending.ts";
import { onRecord } from "./records.ts";

export class StdioClient extends McpClient {
  private readonly pending = new Pending<Message>();

  constructor(private readonly child: Child) {
    super();
    child.ended.then((error) => this.pending.fail(error));
    onRecord(child.process.stdout, "\n", (line) => {
      try {
        const message: Message = JSON.parse(line);
        if (message.method === undefined) this.pending.resolve(message);
      } catch {
        this.pending.fail(new Error(`not JSON: ${line.slice(0, 200)}`));
      }
    });
  }

  protected exchange(json: string): Promise<Message> {
    this.child.process.stdin.write(`${json}\n`);
    return this.pending.wait();
  }

  protected async notify(json: string): Promise<void> {
    this.child.process.stdin.write(`${json}\n`);
  }
}
