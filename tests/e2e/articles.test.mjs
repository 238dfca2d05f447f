// The article publisher: Qiita against a stand-in, Zenn against a bare repository, and drafts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { approve, asked, filesBelow, storeSecret } from "./support/owner.mjs";
import { Qiita, TOKEN } from "./support/qiita.mjs";
import { assertError } from "./support/results.mjs";
import { startSkills } from "./support/skills.mjs";
import { test } from "./support/test.mjs";

const name = "article-publisher";
const TITLE = 'C++: "型" \\ #1\n---\npublished: true\u2028';

/** A copy of the bundled skill whose only host is the stand-in. */
async function startPublisher(t) {
  const skills = await startSkills(t);
  const qiita = await Qiita.start(t);
  const { data } = await skills.tools.call("skill_info", { name, file: "skill.json" });
  const manifest = JSON.parse(data.content);
  assert.deepEqual(manifest.permissions.network.allowedHosts, ["qiita.com"]);
  manifest.permissions.network.allowedHosts = [qiita.host];
  const files = { "skill.json": JSON.stringify(manifest) };
  await skills.owned.call("skill_edit", { name, files });
  await skills.enable(name);
  return {
    ...skills,
    qiita,
    run: (tool, input) => skills.run(name, input, tool),
    refuse: (tool, input) => skills.refuse(name, input, tool),
    async publish(tool, input) {
      const request = await asked(skills.tools, "skill_run", { name, tool, input });
      assert.equal(request.requirement, "double");
      await approve(skills.home, request);
      return skills.tools.call("skill_run", { name, tool, input });
    },
  };
}

/** Each field must be one line, in the part of YAML that is JSON. */
function frontMatterOf(text) {
  const lines = text.split(/[\r\n\u0085\u2028\u2029]/);
  assert.equal(lines[0], "---");
  const fields = lines.slice(1, lines.indexOf("---", 1)).map((line) => /^(\w+): (.*)$/.exec(line));
  return Object.fromEntries(fields.map(([, key, value]) => [key, JSON.parse(value)]));
}

function assertTokenNotKept({ home, gateway }) {
  assert.ok(!gateway.log.includes(TOKEN));
  for (const path of filesBelow(home.root)) assert.ok(!fs.readFileSync(path).includes(TOKEN), path);
}

test("a Qiita article is private until it is published", async (t) => {
  const publisher = await startPublisher(t);
  const { home, qiita, run, refuse, publish } = publisher;
  await storeSecret(home, "QIITA_TOKEN", TOKEN);
  const article = { title: TITLE, body: "# 本文\n", tags: ["C++"] };
  const { id, url } = await run("qiita_create_private_article", article);
  await run("qiita_update_article", { id, body: "Second" });
  const tags = [{ name: "C++", versions: [] }];
  const stored = { id, url, title: TITLE, body: "Second", tags };
  assert.deepEqual(qiita.items, [{ ...stored, private: true }]);
  const { articles } = await run("qiita_list_articles");
  assert.deepEqual(articles, [{ id, url, title: TITLE, private: true }]);
  await publish("qiita_publish_article", { id });
  assertError(
    await refuse("qiita_update_article", { id, body: "Third" }),
    "SKILL_FAILED",
    /is public/,
  );
  assert.deepEqual(qiita.items, [{ ...stored, private: false }]);
  assertTokenNotKept(publisher);
});

test("Qiita's refusals, and its rules, come back in words", async (t) => {
  const { home, qiita, refuse } = await startPublisher(t);
  const create = (more) =>
    refuse("qiita_create_private_article", { title: "A", body: "B", tags: ["c"], ...more });
  assert.match((await create()).message, /secrets set QIITA_TOKEN/);
  await storeSecret(home, "QIITA_TOKEN", "dummy-that-has-expired");
  assert.match((await create()).message, /401.*Unauthorized/);
  await storeSecret(home, "QIITA_TOKEN", TOKEN);
  assert.match((await create({ tags: [..."abcdef"] })).message, /tags.*5/);
  assert.match((await create({ private: false })).message, /private/);
  assert.match((await refuse("qiita_update_article", { id: "0".repeat(20) })).message, /404/);
  qiita.remaining = 0;
  assert.match((await create()).message, /429.*Rate limit/);
  assert.deepEqual(qiita.items, []);
});

test("a Zenn article goes to a branch unpublished, and is then published", async (t) => {
  const publisher = await startPublisher(t);
  const { home, project, owned, run, publish } = publisher;
  await storeSecret(home, "QIITA_TOKEN", TOKEN);
  const remote = home.folder("zenn.git");
  await remote.git("init", "--quiet", "--bare");
  await project.initRepository();
  await project.git("remote", "add", "origin", remote.root);
  project.write({ "unrelated.txt": "" });
  await project.git("add", "unrelated.txt");
  project.writeScripts({ ".git/hooks/pre-commit": "export -p > seen-by-hook" });

  const [repoPath, body] = [project.root, "published: false\n"];
  const { slug } = await run("zenn_create_article", {
    repoPath,
    title: TITLE,
    body,
    topics: ["c"],
  });
  assert.match(slug, /^[a-z0-9_-]{12,50}$/);
  await run("zenn_create_pr", { repoPath, branch: "article/one", message: "Add an article" });
  await owned.call("git_push", { repo: repoPath });
  const file = `articles/${slug}.md`;
  assert.deepEqual(await remote.gitNames("ls-tree", "-r", "--name-only", "article/one"), [file]);
  const pushed = await remote.git("show", `article/one:${file}`);
  const fields = { title: TITLE, emoji: "📝", type: "tech", topics: ["c"], published: false };
  assert.deepEqual(frontMatterOf(pushed), fields);
  assert.match(project.text("seen-by-hook"), /GIT_/);

  await publish("zenn_publish_article", { repoPath, slug });
  assert.equal(project.text(file), pushed.replace("\npublished: false", "\npublished: true"));
  const { articles } = await run("zenn_list_articles", { repoPath });
  assert.deepEqual(articles, [{ slug, published: true }]);
  assertTokenNotKept(publisher);
});

test("Zenn's rules are kept, and so is a file from Windows", async (t) => {
  const { project, refuse, publish } = await startPublisher(t);
  const [repoPath, slug] = [project.root, "written-on-windows"];
  const old = '\uFEFF---\r\ntitle: "題"\r\npublished: false # later\r\n---\r\n本文\r\n';
  project.write({ [`articles/${slug}.md`]: old });
  const create = (more) =>
    refuse("zenn_create_article", { repoPath, title: "A", body: "", ...more });
  const wrong = { slug: "../up", title: "x".repeat(71), emoji: "📝📝", topics: ["C++"] };
  assertError(await create(wrong), "SKILL_FAILED", /slug: /, /title: /, /emoji: /, /topics\.0: /);
  assertError(await create({ slug }), "SKILL_FAILED", /exists/);
  await publish("zenn_publish_article", { repoPath, slug });
  assert.deepEqual(project.snapshot(), { [`articles/${slug}.md`]: old.replace("false", "true") });
});

test("drafts are kept under their titles, and can be read again", async (t) => {
  const { run } = await startPublisher(t);
  const draft = await run("article_create", { title: TITLE, body: "One", tags: ["a: b"] });
  const fields = frontMatterOf(fs.readFileSync(draft.path, "utf8"));
  assert.deepEqual(fields, { title: TITLE, tags: ["a: b"] });
  const { draft: note } = await run("note_create_draft", { title: "日本語", body: "本文" });
  assert.deepEqual((await run("article_read_draft")).drafts, [draft.draft, note]);
  assert.match((await run("article_read_draft", { draft: note })).text, /日本語.*本文/s);
});
