import type { Client } from "../model";
import { visibleLine } from "./text";

export function isOwner(caller: string): boolean {
  return caller === "cli" || caller === "dashboard";
}

/** A conversation is a credential, a slash, and a label that the client may leave empty. */
export function conversationName(conversation: string, clients: Client[] = []): string {
  const [, credential, label] = /^([^/]*)\/?(.*)$/s.exec(conversation) ?? [];
  const isIt = ({ id, kind }: Client) =>
    kind === "token" ? credential?.startsWith("token-") : id === credential;
  const client = clients.find(isIt)?.name ?? credential;
  return visibleLine([client, label].filter(Boolean).join(" · ")) || "Unknown";
}
