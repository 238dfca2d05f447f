// What the owner usually does. The calls of the families have left something in each list.

import type { RunningGateway } from "../../contenders/deskhand.ts";
import { type Check, holds } from "./case.ts";

export interface Operation {
  name: string;
  /** Its name in the API, and its input. */
  api(): [string, object?];
  cli(): string[];
  /** Off the clock. */
  before?(): Promise<void>;
  check: Check;
}

/** The CLI is asked for JSON, so that one check serves both ways. */
function reading(command: string, name: string, part: string, input?: object): Operation {
  return {
    name: command,
    api: () => [name, input],
    cli: () => [...command.split(" "), "--json"],
    check: holds(part),
  };
}

function changingSetting(gateway: RunningGateway): Operation {
  const key = "security.maxOutputBytes";
  let value = 65536;
  return {
    name: "config set",
    async before() {
      value++;
    },
    api: () => ["config.set", { key, value: String(value) }],
    cli: () => ["config", "set", key, String(value)],
    check: async () => holds(String(value))(await gateway.call("workspace_info", {})),
  };
}

/** A caller asks before each approval, and must be let through after it. */
function approving(gateway: RunningGateway): Operation {
  let [id, requests] = ["", 0];
  const ask = () =>
    gateway.call("approval_request", { action: "bash", command: `echo ${requests}` });
  return {
    name: "approvals approve",
    async before() {
      requests++;
      id = JSON.parse(await ask()).approvalRequired.approvalId;
    },
    api: () => ["approvals.approve", { id }],
    cli: () => ["approvals", "approve", id],
    check: async () => holds('"granted":true')(await ask()),
  };
}

export function operations(gateway: RunningGateway): Operation[] {
  return [
    reading("status", "gateway.status", "mcpUrl"),
    approving(gateway),
    reading("approvals list --all", "approvals.list", "approval_request", { all: true }),
    reading("jobs list", "jobs.list", "succeeded"),
    reading("undo --list", "undo.list", "project.json"),
    reading("audit list -n 50", "audit.search", "approval_request", { limit: 50 }),
    reading("audit search needle -n 50", "audit.search", "needle", { query: "needle", limit: 50 }),
    reading("audit verify", "audit.verify", "records"),
    reading("tools list", "tools.list", "git_status"),
    reading("secrets list", "secrets.list", "BENCH_DUMMY"),
    reading("mcp list", "mcp.list", "everything"),
    reading("skills list", "skills.list", "hello-world"),
    reading("agents list", "agents.list", "claude-code"),
    reading("config show", "config.show", "videoStudio"),
    changingSetting(gateway),
  ];
}
