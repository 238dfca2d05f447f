import type * as model from "../model";

type Nothing = Record<string, never>;
type AuditQuery = model.AuditFilters & {
  limit: number;
  after?: number;
  oldestFirst?: boolean;
  brief?: boolean;
};
type SkillDraft = { name: string; description: string };
type RunOrder = { task: string; cwd: string; mode?: string; agent?: string; timeoutMs?: number };

/** The owner's operations, each with its input and its answer. */
interface Operations {
  "gateway.status": [Nothing, model.GatewayStatus];
  "gateway.pause": [{ paused: boolean }, unknown];
  "dashboard.sign_out": [Nothing, unknown];
  doctor: [Nothing, { checks: model.Check[] }];

  "tunnel.status": [Nothing, model.Tunnel];
  "tunnel.start": [{ provider?: string }, model.Tunnel];
  "tunnel.stop": [Nothing, model.Tunnel];
  "tunnel.restart": [Nothing, model.Tunnel];
  "tunnel.test": [Nothing, { url: string; durationMs: number }];

  "clients.list": [Nothing, { clients: model.Client[]; pending: model.SignIn[] }];
  "clients.find": [{ code: string }, model.SignIn];
  "clients.approve": [{ code: string; limits: model.Limits }, unknown];
  "clients.deny": [{ code: string }, unknown];
  "clients.limit": [{ id: string; limits: model.Limits }, unknown];
  "clients.revoke": [{ id: string }, unknown];
  "token.show": [Nothing, { token: string }];
  "token.rotate": [Nothing, { token: string }];

  "approvals.list": [{ all?: boolean }, { approvals: model.Approval[] }];
  "approvals.approve": [{ id: string; session: boolean }, model.Approval];
  "approvals.deny": [{ id: string; reason: string }, model.Approval];

  "jobs.list": [{ limit: number }, { jobs: model.Job[] }];
  "jobs.follow": [
    { processId: string; offset: number },
    model.JobState & { nextOffset: number; output: string; last: boolean; skippedBytes?: number },
  ];
  "jobs.type": [{ processId: string; input: string }, { pty?: boolean }];
  "jobs.stop": [{ processId: string }, unknown];

  "undo.list": [
    { limit?: number; checkpointId?: string; diff?: boolean },
    { checkpoints: model.Checkpoint[]; text: string },
  ];
  undo: [
    { checkpointId: string; since: boolean; force: boolean },
    { changed: string[]; note?: string },
  ];

  "agents.list": [Nothing, { agents: model.Agent[]; runs: model.Run[] }];
  "agents.start": [RunOrder, model.RunReport];
  "agents.follow": [{ jobId: string; revision: number }, model.RunReport];
  "agents.finish": [{ jobId: string; action: "apply" | "discard" | "cancel" }, model.RunReport];

  "audit.search": [AuditQuery, { entries: model.AuditEntry[]; note?: string }];
  "audit.chart": [{ buckets: number; bucketMs: number }, model.Chart];
  "audit.verify": [Nothing, { records: number }];

  "tools.catalog": [Nothing, { tools: model.Tool[] }];
  "security.rules": [Nothing, { paths: model.PathRule[]; coreCommands: string[] }];
  "desktop.allow": [{ minutes: number }, unknown];

  "mcp.list": [Nothing, { servers: model.Server[] }];
  "mcp.add": [{ name: string; server: object }, { secrets: string[] }];
  "mcp.enable": [{ name: string; enabled: boolean }, unknown];
  "mcp.remove": [{ name: string }, unknown];
  "mcp.test": [{ name: string }, { tools: model.ServerTool[] }];
  "mcp.import": [{ cwd: string }, { servers: model.ImportedServer[] }];

  "skills.list": [Nothing, { skills: model.Skill[] }];
  /** With `file`, the answer has only `content`. */
  "skills.info": [{ name: string; file?: string }, model.SkillInfo & { content?: string }];
  "skills.enable": [{ name: string; digest: string }, unknown];
  "skills.disable": [{ name: string }, unknown];
  "skills.create": [SkillDraft, unknown];
  "skills.generate": [SkillDraft, unknown];
  "skills.install": [{ url: string }, unknown];
  "skills.validate": [{ name: string }, { tests: string }];
  "skills.uninstall": [{ name: string }, { message: string }];

  "secrets.list": [Nothing, { secrets: model.Secret[] }];
  "secrets.set": [{ name: string; value: string }, unknown];
  "secrets.release": [{ name: string; command: string; withdraw?: boolean }, unknown];
  "secrets.remove": [{ name: string }, unknown];

  "config.show": [Nothing, model.Settings];
  "config.schema": [Nothing, model.Schema];
  "config.set": [{ key: string; value: string }, unknown];
  "config.read": [Nothing, { text: string; revision: string }];
  "config.write": [{ text: string; revision: string; check: boolean }, unknown];
}

export type Operation = keyof Operations;
export type Input<Name extends Operation> = Operations[Name][0];
export type Answer<Name extends Operation> = Operations[Name][1];

/** The operations that only read, and the pushed topics that make each answer stale. */
export const TOPICS = {
  "gateway.status": ["settings", "tunnel", "servers"],
  "tunnel.status": ["tunnel", "settings"],
  "clients.list": ["clients"],
  "approvals.list": ["approvals"],
  "jobs.list": ["jobs"],
  "undo.list": ["checkpoints"],
  "agents.list": ["runs", "settings"],
  "audit.search": ["audit"],
  "audit.chart": ["audit"],
  "tools.catalog": ["settings", "servers"],
  "security.rules": ["settings"],
  "mcp.list": ["servers", "settings"],
  "skills.list": ["skills"],
  "secrets.list": ["secrets"],
  "config.show": ["settings"],
  "config.schema": [],
  "config.read": ["settings"],
} satisfies Partial<Record<Operation, string[]>>;

export type Reading = keyof typeof TOPICS;
