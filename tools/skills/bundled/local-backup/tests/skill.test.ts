import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import skill from "../src/index.ts";

const scratch = () => fs.mkdtempSync("/tmp/skill-");
const run = (name, input, workspaceDir = scratch()) =>
  skill.tools[name].handler(skill.tools[name].inputSchema.parse(input), { workspaceDir });

test("what it makes, it lists", () => {
  const workspace = scratch();
  const { archive } = run("local_backup_create", { dir: scratch() }, workspace);
  assert.equal(run("local_backup_list", {}, workspace).archives[0].archive, archive);
});
