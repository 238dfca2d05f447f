import { defineSkill, z } from "@localant/skill-sdk";
import { readDraft, saveDraft } from "./markdown.ts";
import * as qiita from "./qiita.ts";
import * as zenn from "./zenn.ts";

const article = z.object({ title: z.string().min(1), body: z.string() });

export default defineSkill({
  name: "article-publisher",
  tools: {
    article_create: {
      inputSchema: article.extend({ tags: z.array(z.string()).default([]) }),
      handler: ({ title, tags, body }, { workspaceDir }) =>
        saveDraft(workspaceDir, "", { title, tags }, body),
    },
    note_create_draft: {
      inputSchema: article,
      handler: ({ title, body }, { workspaceDir }) =>
        saveDraft(workspaceDir, "note-", { title }, body),
    },
    article_read_draft: {
      inputSchema: z.object({ draft: z.string().optional() }),
      handler: ({ draft }, { workspaceDir }) => readDraft(workspaceDir, draft),
    },
    zenn_create_article: { inputSchema: zenn.newArticle, handler: zenn.create },
    zenn_list_articles: { inputSchema: zenn.repository, handler: zenn.list },
    zenn_create_pr: { inputSchema: zenn.newBranch, handler: zenn.commitOnBranch },
    zenn_publish_article: { inputSchema: zenn.oneArticle, handler: zenn.publish },
    qiita_create_private_article: { inputSchema: qiita.article, handler: qiita.createPrivate },
    qiita_list_articles: { inputSchema: qiita.listing, handler: qiita.list },
    qiita_update_article: { inputSchema: qiita.change, handler: qiita.updatePrivate },
    qiita_publish_article: { inputSchema: qiita.change, handler: qiita.publish },
  },
});
