import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import skill from "../src/index.ts";

const scratch = () => fs.mkdtempSync("/tmp/skill-");
const run = (name, input, workspaceDir = scratch()) =>
  skill.tools[name].handler(skill.tools[name].inputSchema.parse(input), { workspaceDir });

test("a title stays one line of the front matter", () => {
  const title = 'a: "b"\npublished: true';
  const { path } = run("zenn_create_article", { repoPath: scratch(), title, body: "" });
  const lines = fs.readFileSync(path, "utf8").split("\n");
  assert.equal(JSON.parse(lines[1].slice("title: ".length)), title);
  assert.deepEqual(
    lines.filter((line) => line.startsWith("published")),
    ["published: false"],
  );
});
