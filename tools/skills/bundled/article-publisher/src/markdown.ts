import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** JSON is YAML, once the characters that only YAML takes for line ends or controls are escaped too. */
function yaml(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function withFrontMatter(fields: object, body: string): string {
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${yaml(value)}\n`);
  return `---\n${lines.join("")}---\n\n${body}${body.endsWith("\n") ? "" : "\n"}`;
}

/** One that Zenn takes, where it must be unique across the site. */
export function newSlug(title: string): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? ["article"];
  return `${words.join("-").slice(0, 36)}-${randomBytes(6).toString("hex")}`;
}

export function saveDraft(
  folder: string,
  prefix: string,
  fields: { title: string; tags?: string[] },
  body: string,
): { draft: string; path: string } {
  const draft = `${prefix}${newSlug(fields.title)}.md`;
  const file = path.join(folder, draft);
  fs.writeFileSync(file, withFrontMatter(fields, body), { flag: "wx" });
  return { draft, path: file };
}

/** The file tools cannot see the skill's folder, so this is a caller's only way back to a draft. */
export function readDraft(folder: string, draft?: string): object {
  const drafts = fs.readdirSync(folder).filter((name) => name.endsWith(".md"));
  if (draft === undefined) return { drafts };
  if (!drafts.includes(draft))
    throw new Error(`There is no draft ${draft}. Leave it out to list them.`);
  return { text: fs.readFileSync(path.join(folder, draft), "utf8") };
}
