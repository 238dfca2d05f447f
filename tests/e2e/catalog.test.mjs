// What holds for every tool: its declaration, the checks on its arguments, its results' form.
import assert from "node:assert/strict";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { startGateway } from "./support/gateway.mjs";
import { modernRequest, request } from "./support/messages.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const READERS = [
  ["read", "read_file_range", "list_files", "get_file_info", "grep", "glob", "workspace_info"],
  ["git_status", "git_diff", "git_log"],
].flat();
const WRITERS = ["write", "edit", "multi_edit", "bash", "git_add", "git_commit"];

const list = async (http) => (await http.modern(modernRequest("tools/list"))).json.result.tools;
const withProfile = (profile) => ({ config: { tools: { profile } } });

function assertPortable(schema, where) {
  if (schema.type === "array") {
    assert.equal(schema.items?.constructor, Object, `${where} needs one schema for its items`);
    assertPortable(schema.items, `${where}[]`);
  }
  for (const name of schema.required ?? []) {
    assert.ok(name in schema.properties, `${where} requires the undeclared ${name}`);
  }
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    assertPortable(property, `${where}.${name}`);
  }
}

test("T4: every tool is declared in a form that all clients accept", async (t) => {
  const { http } = await startGateway(t, withProfile("full"));
  const tools = await list(http);
  const validator = new AjvJsonSchemaValidator();
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length);

  for (const { name, description, inputSchema, outputSchema, annotations } of tools) {
    assert.match(name, /^[\w.-]{1,128}$/);
    assert.ok(description, `${name} has no description`);
    for (const hint of ["readOnlyHint", "destructiveHint", "openWorldHint"]) {
      assert.equal(typeof annotations[hint], "boolean", `${name}.${hint}`);
    }
    for (const schema of outputSchema ? [inputSchema, outputSchema] : [inputSchema]) {
      assert.equal(schema.type, "object", name);
      assert.equal(schema.oneOf ?? schema.anyOf ?? schema.allOf, undefined, name);
      assertPortable(schema, name);
      validator.getValidator(schema);
    }
  }
});

test("the default list is the same in both eras, and marks which tools only read", async (t) => {
  const { http } = await startGateway(t);
  const tools = await list(http);
  const legacy = await http.send(request("tools/list"), { headers: await http.handshake() });
  assert.deepEqual(legacy.json.result.tools, tools);

  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]));
  for (const name of [...READERS, ...WRITERS]) {
    assert.equal(hints[name]?.readOnlyHint, READERS.includes(name), name);
  }
  assert.deepEqual([hints.bash.destructiveHint, hints.bash.openWorldHint], [true, true]);
});

for (const [profile, kilobytes] of Object.entries({ minimal: 12, coding: 32, full: 64 })) {
  test(`the ${profile} profile's list fits in ${kilobytes} KB`, async (t) => {
    const { http } = await startGateway(t, withProfile(profile));
    const size = Buffer.byteLength(JSON.stringify(await list(http)));
    assert.ok(size <= kilobytes * 1024, `${size} bytes`);
  });
}

test("a tool outside the profile is neither listed nor callable", async (t) => {
  const { http, project } = await startGateway(t, withProfile("minimal"));
  const names = (await list(http)).map(({ name }) => name);
  assert.deepEqual([names.includes("read"), names.includes("write")], [true, false]);

  const write = { name: "write", arguments: { path: "project/new.txt", content: "new" } };
  const { json } = await http.modern(modernRequest("tools/call", write));
  assert.equal(json.error?.code, -32602);
  assert.deepEqual(project.names(), []);
});

test("a wrong argument is named, with the nearest right one, and nothing runs", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.txt": "one\n" } });
  const path = "project/a.txt";
  const change = { oldString: "one", newString: "two" };
  const cases = [
    ["read", { pth: path }, /\bpth\b.*\bpath\b/],
    ["edit", { path, ...change, replace_all: true }, /replace_all.*replaceAll/],
    ["multi_edit", { path, edits: [change, { ...change, olString: "" }] }, /olString.*oldString/],
    ["edit", { path, oldString: "one" }, /newString/],
    ["edit", { path, ...change, replaceAll: "perhaps" }, /replaceAll/],
    ["multi_edit", { path, edits: [] }, /edits/],
    ["read", { path: 7 }, /path.*string/],
    ["read", { path, limit: 1.5 }, /limit/],
    ["read", { path: `${path}\0.png` }, /NUL/],
    ["grep", { path, query: "one", maxResults: 2001 }, /maxResults.*2000/],
    ["bash", { command: "echo a\0b" }, /NUL/],
  ];
  for (const [name, input, cause] of cases) {
    assertError(await tools.failure(name, input), "INVALID_ARGUMENTS", cause);
  }
  assert.equal(project.text("a.txt"), "one\n");
});

test("T5: text and structured content are each enough alone", async (t) => {
  const { http, project, tools } = await startGateway(t, { files: { "a.txt": "one\n" } });
  await project.initRepository();
  const schemas = new Map((await list(http)).map((tool) => [tool.name, tool.outputSchema]));
  const [repo, path] = ["project", "project/a.txt"];
  const calls = [
    ["workspace_info", {}],
    ["list_files", { path: repo }],
    ["get_file_info", { path }],
    ["read", { path }],
    ["read", { path: "project/absent.txt" }],
    ["read_file_range", { path, startLine: 1, endLine: 1 }],
    ["grep", { path: repo, query: "one" }],
    ["glob", { path: repo, pattern: "*" }],
    ["write", { path: "project/b.txt", content: "b" }],
    ["edit", { path, oldString: "one", newString: "two" }],
    ["multi_edit", { path, edits: [{ oldString: "two", newString: "three" }] }],
    ["bash", { command: "exit 3" }],
    ["git_status", { repo }],
    ["git_diff", { repo }],
    ["git_add", { repo }],
    ["git_commit", { repo, message: "Change" }],
    ["git_log", { repo }],
  ];
  for (const [name, input] of calls) {
    const { text, data, isError = false } = await tools.attempt(name, input);
    assert.equal(isError, input.path === "project/absent.txt", `${name}: ${text}`);
    assert.ok(text, `${name} sent no text`);
    if (data || isError) assert.deepEqual(JSON.parse(text), data, name);
    if (!schemas.get(name) || isError) continue;
    const check = new AjvJsonSchemaValidator().getValidator(schemas.get(name))(data);
    assert.ok(check.valid, `${name}: ${check.errorMessage}`);
  }
});

test("workspace_info gives the mode and a project's instructions", async (t) => {
  const { tools } = await startGateway(t, {
    homeFiles: { "one/AGENTS.md": "Indent with tabs.", "two/CLAUDE.md": "Run make check." },
  });
  assert.equal((await tools.call("workspace_info")).data.mode, "open");
  assert.match((await tools.call("workspace_info", { path: "one" })).text, /Indent with tabs/);
  assert.match((await tools.call("workspace_info", { path: "two" })).text, /Run make check/);
});
