// A LocalAnt folder, as that program writes it.
import { createCipheriv, randomBytes } from "node:crypto";

/** A vault value: nonce, tag and ciphertext of AES-256-GCM. */
export function seal(key, value) {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  const body = Buffer.concat([cipher.update(value), cipher.final()]);
  return [nonce, cipher.getAuthTag(), body].map((part) => part.toString("base64")).join(".");
}

/** The files of a vault that holds `{name: value}`. */
export function vaultFiles(secrets) {
  const key = randomBytes(32);
  const sealed = Object.entries(secrets).map(([name, value]) => [name, seal(key, value)]);
  return {
    "vault.key": key.toString("base64"),
    "secrets.json": JSON.stringify(Object.fromEntries(sealed)),
  };
}

/** Some of LocalAnt's defaults, and some choices of the owner's. */
export const CONFIG = {
  version: 1,
  gateway: { host: "127.0.0.1", port: 8787 },
  dashboard: { enabled: true, port: 8788 },
  tunnel: { provider: "tailscale" },
  security: {
    mode: "strict",
    approveRisk1: false,
    allowedDirectories: ["~/Projets d'été", "~/Documents"],
    blockedCommandTokens: ["sudo", "su", "mkfs", "dd", "chown", "ssh", "scp", "terraform"],
    maxFileSizeBytes: 5_000_000,
    maxOutputBytes: 100_000,
    commandTimeoutMs: 120_000,
    logRetentionDays: 30,
  },
  tools: { profile: "full", features: { videoStudio: false, assetBridge: false } },
  assets: { maxAssetBytes: 26_214_400, downloadsDir: "~/Downloads" },
  autopilot: {
    primary: "codex",
    fallbacks: ["claude-code"],
    providers: { opencode: { enabled: false } },
  },
  codingAgents: {
    codex: { enabled: true, command: "codex", args: [], executeArgs: ["exec"], timeoutMs: 600_000 },
  },
  mcpServers: {
    notes: { transport: "stdio", command: "notes-server", args: ["--quiet"], enabled: true },
    idle: { transport: "stdio", command: "idle-server", args: [], enabled: false },
  },
  skillRegistry: { sources: [] },
};
