import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import skill from "../src/index.ts";

const scratch = () => fs.mkdtempSync("/tmp/skill-");
const run = (name, input, workspaceDir = scratch()) =>
  skill.tools[name].handler(skill.tools[name].inputSchema.parse(input), { workspaceDir });

test("it greets by name", () =>
  assert.deepEqual(run("hello", { name: "you" }), { message: "Hello, you!" }));
