// What the gateway answers with. Times named *Ms are epoch milliseconds; the others are ISO text.

export const PROFILES = ["minimal", "coding", "full"] as const;
export type Profile = (typeof PROFILES)[number];

export interface GatewayStatus {
  version: string;
  mcpUrl: string;
  publicUrl: string | null;
  mode: string;
  profile: Profile;
  sandbox: "on" | "off";
  paused: boolean;
  warnings: string[];
}

export interface Tunnel {
  state: "off" | "starting" | "up" | "retrying";
  provider: string;
  url: string;
  problem: string;
  providers: { id: string; path: string | null; install: string; stable: boolean }[];
}

export interface Check {
  name: string;
  status: "ok" | "warning" | "problem";
  detail: string;
  fix: string;
}

export interface Limits {
  profile?: Profile;
  folder?: string;
  readOnly?: boolean;
}

export interface SignIn {
  name: string;
  redirectHost: string;
  createdMs: number;
}

export interface Client extends SignIn {
  id: string;
  kind: "token" | "oauth";
  lastUsedMs: number;
  limits: Limits;
}

/** What a panel is told of a request. */
export interface ApprovalRequest {
  id: string;
  status: "pending" | "approved" | "denied" | "spent" | "expired";
  tool: string;
  risk: number;
  requirement: "single" | "double";
  approvalsGiven: number;
  summary: string;
  createdMs: number;
  expiresMs: number;
}

export interface Approval extends ApprovalRequest {
  caller: string;
  conversation: string;
  canCoverConversation: boolean;
  denial: string;
}

export interface JobState {
  processId: string;
  status: string;
  exitCode: number | null;
  signal: string | null;
}

export interface Job extends JobState {
  command: string;
  cwd: string;
  createdAt: string;
}

export interface Checkpoint {
  checkpointId: string;
  time: string;
  /** Null for a change from outside. */
  tool: string | null;
  title: string;
  folder: string;
  changed: string[];
  changedCount: number;
}

export interface Agent {
  id: string;
  command: string;
  enabled: boolean;
  path: string | null;
  limitedUntil: string | null;
}

export interface Run {
  jobId: string;
  status: string;
  mode: string;
  cwd: string;
  task: string;
  branch: string | null;
  worktree?: string;
  checkpointId?: string;
  changed: string[];
  attempts: { agent: string; outcome: string; processId?: string }[];
  validation?: string;
}

export interface RunReport extends Run {
  text: string;
  revision: number;
}

export interface AuditEntry {
  id: number;
  time: string;
  tool: string;
  caller: string;
  conversation: string;
  risk: number;
  decision: string;
  approvalId?: string;
  outcome: string;
  errorCode?: string;
  durationMs: number;
  input: unknown;
  output: string;
}

export interface AuditFilters {
  query?: string;
  tool?: string;
  outcome?: string;
  caller?: string;
  conversation?: string;
}

export interface Chart {
  startMs: number;
  bucketMs: number;
  calls: number[];
  errors: number[];
}

export interface Tool {
  name: string;
  description: string;
  family: string;
  risk: number;
  profile: Profile;
  enabled: boolean;
}

export interface Server {
  name: string;
  status: "disabled" | "running" | "idle";
  description?: string;
  toolCount?: number;
  target?: string;
  warning?: string;
}

export interface ServerTool {
  name: unknown;
  description?: unknown;
}

export interface ImportedServer {
  source: string;
  name: string;
  added: boolean;
  note: string;
}

export interface Skill {
  name: string;
  description: string;
  state: "disabled" | "enabled" | "changed";
  bundled: boolean;
  tools: string[];
  /** Why it cannot be read. */
  problem?: string;
}

export interface SkillInfo extends Omit<Skill, "tools" | "problem"> {
  version: string;
  tools: { name: string; description: string; riskLevel: number }[];
  files: string[];
  digest: string;
  /** A line `Name: value` for each permission, then one for each tool. */
  summary: string;
}

export interface PathRule {
  path: string;
  access: "hidden" | "system" | "readOnly" | "writable";
  why: string;
  core: boolean;
}

export interface Secret {
  name: string;
  releasedTo: string[];
}

/** The settings that pages read by name. The form finds all of them through the schema. */
export interface Settings {
  tools: { features: Record<string, boolean> };
  computer: { untilMs: number };
  autopilot: {
    primary: string;
    fallbacks: string[];
    providers: Record<string, { enabled: boolean }>;
    fallbackPolicy: Record<string, boolean>;
  };
  codingAgents: Record<string, { enabled?: boolean }>;
}

export interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  default?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
}
