import { visibleLine } from "./text";

export function isOwner(caller: string): boolean {
  return caller === "cli" || caller === "dashboard";
}

/** A conversation is a credential, a slash, and a label that the client may leave empty. */
export function conversationName(conversation: string): string {
  return visibleLine(conversation.replace(/^([^/]*)\/$/, "$1"));
}
