import type { ComponentChildren } from "preact";
import { visible } from "../lib/text";
import type { Tone } from "./badge";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | undefined }) {
  return error ? <Notice tone="bad">{visible(error.message)}</Notice> : null;
}
