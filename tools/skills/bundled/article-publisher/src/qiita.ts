import { type SkillContext, z } from "@localant/skill-sdk";
import manifest from "../skill.json";

interface Item {
  id: string;
  url: string;
  title: string;
  body: string;
  tags: { name: string; versions: string[] }[];
  private: boolean;
}

export const article = z.object({
  title: z.string().min(1).max(255),
  body: z.string().min(1),
  tags: z.array(z.string().regex(/^\S+$/, "Qiita takes no spaces in a tag")).min(1).max(5),
});
export const change = article
  .partial()
  .extend({ id: z.string().regex(/^[0-9a-f]{20}$/, "Give the article's 20-digit id") });
export const listing = z.object({ page: z.number().int().min(1).max(100).default(1) });

async function ask<Answer>(
  context: SkillContext,
  method: string,
  path: string,
  body?: object,
): Promise<Answer> {
  const token = await context.getSecret("QIITA_TOKEN");
  if (!token)
    throw new Error(
      "The vault has no QIITA_TOKEN. The owner can run `deskhand secrets set QIITA_TOKEN`.",
    );
  const [host = "qiita.com"] = manifest.permissions.network.allowedHosts;
  const response = await fetch(
    `${host.startsWith("127.0.0.1:") ? "http" : "https"}://${host}/api/v2${path}`,
    {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      redirect: "error",
    },
  );
  if (response.ok) return (await response.json()) as Answer;
  throw new Error(`Qiita answered ${response.status}: ${(await response.text()).slice(0, 500)}`);
}

const brief = ({ id, url, title, private: isPrivate }: Item): object => ({
  id,
  url,
  title,
  private: isPrivate,
});
const tagsOf = (names: string[]): Item["tags"] => names.map((name) => ({ name, versions: [] }));

export async function createPrivate(
  { title, body, tags }: z.infer<typeof article>,
  context: SkillContext,
): Promise<object> {
  return brief(
    await ask(context, "POST", "/items", { title, body, tags: tagsOf(tags), private: true }),
  );
}

export async function list(
  { page }: z.infer<typeof listing>,
  context: SkillContext,
): Promise<object> {
  return {
    articles: (
      await ask<Item[]>(context, "GET", `/authenticated_user/items?page=${page}&per_page=20`)
    ).map(brief),
  };
}

/** Qiita wants every field again, and takes a missing `private` for public. */
async function update(
  { id, title, body, tags }: z.infer<typeof change>,
  context: SkillContext,
  isPrivate: boolean,
): Promise<object> {
  const old = await ask<Item>(context, "GET", `/items/${id}`);
  if (isPrivate && !old.private)
    throw new Error(
      "That article is public, so a change is published at once. Use qiita_publish_article.",
    );
  const fields = {
    title: title ?? old.title,
    body: body ?? old.body,
    tags: tags ? tagsOf(tags) : old.tags,
    private: isPrivate,
  };
  return brief(await ask(context, "PATCH", `/items/${id}`, fields));
}

export const updatePrivate = (
  input: z.infer<typeof change>,
  context: SkillContext,
): Promise<object> => update(input, context, true);
export const publish = (input: z.infer<typeof change>, context: SkillContext): Promise<object> =>
  update(input, context, false);
