// The owner's operations, on the dashboard's port of a running gateway.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "../contenders/deskhand.ts";
import { deskhandBin } from "../support/paths.ts";
import { run } from "../support/processes.ts";
import type { Scratch } from "../support/scratch.ts";
import { Connection } from "./connection.ts";

export class OwnerClient {
  readonly url: URL;
  private readonly connection: Connection;

  constructor(scratch: Scratch) {
    this.url = new URL(JSON.parse(run(scratch, [deskhandBin, "status", "--json"])).dashboardUrl);
    const token = readFileSync(join(stateFolder(scratch), "dashboard-token"), "utf8").trim();
    this.connection = new Connection(this.url, [`x-dashboard-token: ${token}`]);
  }

  async call(name: string, input: object = {}): Promise<string> {
    return (await this.connection.post(`/api/${name}`, JSON.stringify(input))).body;
  }

  async ask<Answer>(name: string, input?: object): Promise<Answer> {
    return JSON.parse(await this.call(name, input));
  }

  close(): void {
    this.connection.close();
  }
}
