import type { ComponentChildren } from "preact";
import { humanize } from "../lib/text";

export type Tone = "neutral" | "good" | "active" | "warning" | "bad";

const STATUSES: Record<Exclude<Tone, "neutral">, string[]> = {
  good: ["succeeded", "approved", "applied", "ok", "on", "up", "available", "added", "enabled"],
  active: ["running", "starting"],
  warning: [
    "pending",
    "asked",
    "refused",
    "interrupted",
    "retrying",
    "warning",
    "paused",
    "changed",
    "rate_limit",
    "no_changes",
    "empty_output",
    "approval_required",
  ],
  bad: [
    "failed",
    "denied",
    "problem",
    "broken",
    "timed_out",
    "timeout",
    "non_zero_exit",
    "command_not_found",
    "auth_error",
    "safety_block",
  ],
};

const RISKS: [string, Tone][] = [
  ["Reads", "neutral"],
  ["Drafts", "neutral"],
  ["Changes files", "active"],
  ["Runs programs", "warning"],
  ["Destroys or publishes", "bad"],
];

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** The state of a job, a call, a request, a run, a server, a skill or a check. */
export function StatusBadge({ status, detail }: { status: string; detail?: string }) {
  const tone = Object.entries(STATUSES).find(([, statuses]) => statuses.includes(status))?.[0];
  return (
    <span class="status" data-tone={tone}>
      {status === "ok" ? "OK" : humanize(status)}
      {detail && ` · ${detail}`}
    </span>
  );
}

export function RiskBadge({ risk }: { risk: number }) {
  const [meaning, tone] = RISKS[risk] ?? [];
  return (
    <Badge tone={tone}>
      Risk {risk} · {meaning}
    </Badge>
  );
}
