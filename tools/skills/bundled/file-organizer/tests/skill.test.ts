import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import skill from "../src/index.ts";

const scratch = () => fs.mkdtempSync("/tmp/skill-");
const run = (name, input, workspaceDir = scratch()) =>
  skill.tools[name].handler(skill.tools[name].inputSchema.parse(input), { workspaceDir });

test("a name that is taken gets a number", () => {
  const dir = scratch();
  fs.mkdirSync(`${dir}/Images`);
  for (const name of ["a.png", "Images/a.png"]) fs.writeFileSync(`${dir}/${name}`, name);
  run("file_organizer_apply", { dir });
  assert.equal(fs.readFileSync(`${dir}/Images/a (2).png`, "utf8"), "a.png");
});
