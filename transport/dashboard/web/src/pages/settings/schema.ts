import { nonEmptyLines, pretty } from "../../lib/text";
import type { Schema } from "../../model";

/** Every setting that has no named settings inside it, by its dotted key. */
export function settingsIn(schema: Schema, prefix = ""): [string, Schema][] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, inner]): [string, Schema][] =>
    inner.properties ? settingsIn(inner, `${prefix}${name}.`) : [[prefix + name, inner]],
  );
}

export function valueAt(settings: unknown, key: string): unknown {
  const step = (value: unknown, name: string) => (value as Record<string, unknown>)?.[name];
  return key.split(".").reduce(step, settings);
}

type Editor = "switch" | "choice" | "text" | "number" | "lines" | "json";

export function editorFor({ type, enum: choices, items }: Schema): Editor {
  if (choices) return "choice";
  if (type === "boolean") return "switch";
  if (type === "string") return "text";
  if (type === "integer") return "number";
  return items?.type === "string" ? "lines" : "json";
}

export function toText(editor: Editor, value: unknown): string {
  if (value === undefined || value === null) return "";
  if (editor === "lines") return (value as string[]).join("\n");
  return editor === "json" ? pretty(value) : String(value);
}

/** An empty field is null, which the gateway reads as the default. */
export function fromText(editor: Editor, text: string): unknown {
  if (editor === "lines") return nonEmptyLines(text);
  if (text.trim() === "") return null;
  if (editor === "number") return Number(text);
  return editor === "json" || editor === "switch" ? JSON.parse(text) : text;
}
