import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { z } from "@localant/skill-sdk";
import { newSlug, withFrontMatter } from "./markdown.ts";

const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n[\s\S]*?\n---/;
const FLAG = /^(published:[ \t]*)(true|false)\b/m;

const slug = z.string().regex(/^[a-z0-9_-]{12,50}$/, "Zenn takes 12 to 50 of a-z, 0-9, _ and -");
const isOneEmoji = (text: string): boolean =>
  [...new Intl.Segmenter().segment(text)].length === 1 &&
  /\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(text);

export const repository = z.object({ repoPath: z.string() });
export const oneArticle = repository.extend({ slug });
export const newBranch = repository.extend({
  branch: z.string().regex(/^[^-]/),
  message: z.string().min(1),
});
export const newArticle = repository.extend({
  slug: slug.optional(),
  title: z.string().min(1).max(70),
  emoji: z.string().refine(isOneEmoji, "Zenn takes exactly one emoji").default("📝"),
  type: z.enum(["tech", "idea"]).default("tech"),
  topics: z
    .array(
      z
        .string()
        .regex(/^[\p{L}\p{N}]+$/u, "Zenn takes no spaces or symbols")
        .max(18),
    )
    .max(5)
    .default([]),
  body: z.string(),
});

const fileOf = (repoPath: string, name: string): string =>
  path.join(repoPath, "articles", `${name}.md`);

export function create({
  repoPath,
  slug: given,
  title,
  emoji,
  type,
  topics,
  body,
}: z.infer<typeof newArticle>): object {
  const name = given ?? newSlug(title);
  const file = fileOf(fs.realpathSync(repoPath), name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, withFrontMatter({ title, emoji, type, topics, published: false }, body), {
    flag: "wx",
  });
  return { slug: name, path: file, published: false };
}

export function list({ repoPath }: z.infer<typeof repository>): object {
  const folder = path.join(fs.realpathSync(repoPath), "articles");
  const names = fs.existsSync(folder)
    ? fs.readdirSync(folder).filter((name) => name.endsWith(".md"))
    : [];
  const articles = names.map((name) => {
    const head = FRONT_MATTER.exec(fs.readFileSync(path.join(folder, name), "utf8"))?.[0] ?? "";
    return { slug: name.slice(0, -3), published: FLAG.exec(head)?.[2] === "true" };
  });
  return { articles };
}

export function commitOnBranch({ repoPath, branch, message }: z.infer<typeof newBranch>): object {
  const git = (...words: string[]): string =>
    execFileSync("git", ["-C", repoPath, ...words], { encoding: "utf8" }).trim();
  const folders = ["articles", "books", "images"].filter((name) =>
    git("status", "--porcelain", "--", name),
  );
  if (folders.length === 0)
    throw new Error("No article has changed, so there is nothing to commit.");
  git("var", "GIT_AUTHOR_IDENT");
  git("switch", "--create", branch);
  git("add", "--", ...folders);
  git("commit", "--message", message, "--", ...folders);
  return {
    branch,
    commit: git("rev-parse", "HEAD"),
    next: "Call git_push, then git_pull_request.",
  };
}

export function publish({ repoPath, slug: name }: z.infer<typeof oneArticle>): object {
  const file = fileOf(repoPath, name);
  // One character a byte, so that every other byte stays as it is.
  const text = fs.readFileSync(file, "latin1");
  const head = FRONT_MATTER.exec(text.replace(/^\xEF\xBB\xBF/, ""))?.[0];
  if (!head || !FLAG.test(head))
    throw new Error(`${file} has no "published: false" in its front matter, or is not UTF-8.`);
  fs.writeFileSync(file, text.replace(FLAG, "$1true"), "latin1");
  return {
    slug: name,
    published: true,
    next: "Commit it, and push to the branch that Zenn deploys.",
  };
}
