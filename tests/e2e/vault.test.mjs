// Secrets go in through the CLI, reach the commands they are released to, and never come out.
import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { asked, configure, filesBelow, storeSecret } from "./support/owner.mjs";
import { unified } from "./support/patching.mjs";
import { outputOf, Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

const VALUE = "dummy/Vault+value=7f3a&9c1e";
const SECRETS = { secrets: ["API_KEY"] };
const MARK = /\[REDACTED:[^\]]+\]/g;

// Put together here, so that no scanner takes this file for a leak.
const BODY = "Dummy0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0";
const KNOWN_FORMATS = [
  `ghp_${BODY}`,
  `github_pat_${BODY}_${BODY}`,
  `sk-${BODY}`,
  `xoxb-1234567890-${BODY}`,
  `AKIA${"DUMMY0DUMMY1DUMM"}`,
  `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJkdW1teSJ9.${BODY}`,
  `Authorization: Bearer ${BODY}`,
  ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`).join(`\n${BODY}${BODY}\n`),
];

async function startWithSecret(t, { release = "*", ...options } = {}) {
  const started = await startGateway(t, options);
  await storeSecret(started.home, "API_KEY", VALUE);
  if (release) await started.home.cli("secrets", "release", "API_KEY", release);
  return { ...started, shell: new Shell(started.tools, started.project) };
}

const masked = (text) => text.replace(MARK, "#");

test("a secret is listed by name, outlives a restart and can be removed", async (t) => {
  const { home, project, gateway } = await startWithSecret(t);
  const listing = await home.cli("secrets", "list", "--json");
  assert.ok(listing.includes("API_KEY") && !listing.includes(VALUE), listing);
  const shell = new Shell((await gateway.restart()).tools, project);
  await shell.output('printf %s "$API_KEY" > got', SECRETS);
  assert.equal(project.text("got"), VALUE);
  await home.cli("secrets", "remove", "API_KEY");
  assert.deepEqual(await home.cliJson("secrets", "list"), []);
  assert.match((await shell.refusal("true", SECRETS)).message, /API_KEY/);
});

test("a secret reaches only a command that names it and has it released", async (t) => {
  const files = { "deploy.sh": 'printf %s "$API_KEY" | wc -c' };
  const { home, shell } = await startWithSecret(t, { release: null, files });
  const { code, message } = await shell.refusal("sh deploy.sh", SECRETS);
  assert.equal(code, "SECRET_DENIED");
  assert.match(message, /secrets release/);

  await home.cli("secrets", "release", "API_KEY", "sh deploy.sh");
  assert.equal(await shell.output("sh deploy.sh now", SECRETS), `${VALUE.length}\n`);
  assert.equal(await shell.output("sh deploy.sh"), "0\n");
  for (const command of [
    "env",
    "sh deploy.sh2",
    "sh deploy.sh; env",
    "sh deploy.sh | cat",
    'sh deploy.sh "$(env > got)"',
    "PATH=. sh deploy.sh",
  ]) {
    assert.equal((await shell.refusal(command, SECRETS)).code, "SECRET_DENIED", command);
  }
});

test("a secret is removed from output however it is encoded", async (t) => {
  const { shell } = await startWithSecret(t);
  for (const [encode, expected] of [
    ["cat", /^#$/],
    ["base64", /^#.{0,3}$/],
    ["sed s/^/u:/ | base64", /^.{2,4}#.{0,4}$/],
    ["sed s/^/usr:/ | base64", /^.{5,7}#.{0,4}$/],
    ["od -An -v -tx1 | tr -d ' \\n'", /^#$/],
    ["od -An -v -tx1 | tr -d ' \\n' | tr a-f A-F", /^#$/],
    [`node -p 'encodeURIComponent(require("fs").readFileSync(0))'`, /^#$/],
  ]) {
    const output = await shell.output(`printf %s "$API_KEY" | ${encode}`, SECRETS);
    assert.match(masked(output).trim(), expected, encode);
  }
});

test("a secret that is printed or read in pieces is still removed", async (t) => {
  const { home, project, shell } = await startWithSecret(t);
  const gate = project.gate(t);
  const halves = `printf 'start %s' "\${API_KEY:0:14}"; ${gate.wait}; echo "\${API_KEY:14} end"`;
  const job = await shell.start(halves, SECRETS);
  const first = await shell.expect(job, "start");
  gate.open();
  const rest = await shell.finish(job, { offset: first.meta.nextOffset });
  assert.match(masked(outputOf(first) + outputOf(rest)), /^start\s+#\s+end\n$/);
  assert.equal(masked(await home.cli("jobs", "tail", job)), "start # end\n");
  for (const offset of [8, 16, -16]) {
    const { text } = await shell.read(job, { offset, maxBytes: 1024 });
    assert.doesNotMatch(text, /Vault|9c1e/, `from offset ${offset}`);
  }
});

test("a secret is in no reply, log, request or stored record", async (t) => {
  const files = { "notes.txt": `key ${VALUE} here\n` };
  const { home, project, gateway, tools, shell } = await startWithSecret(t, { files });
  await project.initRepository();
  const path = "project/notes.txt";
  const replies = [
    await tools.call("read", { path }),
    await tools.call("grep", { path, query: "here" }),
    await tools.call("edit", { path, oldString: "here", newString: "there" }),
    await tools.call("git_diff", { repo: "project" }),
    await tools.attempt("read", { path: `project/${VALUE}` }),
    await shell.attempt(`echo "$API_KEY" '${VALUE}'`, SECRETS),
    await shell.jobs(),
  ];
  await configure(home, { "security.mode": "strict", "security.allowedDirectories": ["~"] });
  await asked(tools, "bash", { command: `touch '${VALUE}'`, cwd: "project" });
  replies.push(await home.cliJson("approvals", "list"), await home.audit());
  for (const reply of replies.map((value) => JSON.stringify(value))) {
    assert.ok(reply.includes("[REDACTED:") && !reply.includes(VALUE), reply);
  }
  await gateway.stop();
  assert.ok(!gateway.log.includes(VALUE));
  const holding = (file) => fs.readFileSync(file).includes(VALUE);
  assert.deepEqual(filesBelow(home.path(".deskhand")).filter(holding), []);
});

test("the gateway's token, well-known key formats and .env secrets are removed", async (t) => {
  const { project, http, tools } = await startGateway(t);
  const shell = new Shell(tools, project);
  const password = "dummy-Zq81-xK4p-77Lm";
  project.write({ ".env": `PORT=3000\nNODE_ENV=development\nDB_PASSWORD=${password}\n` });
  for (const secret of [http.token, password, ...KNOWN_FORMATS]) {
    project.write({ "out.txt": `development 3000\n${secret}\n` });
    const read = await tools.call("read", { path: "project/out.txt" });
    for (const text of [await shell.output("cat out.txt"), read.text]) {
      assert.match(masked(text), /development 3000\n.*#/s, secret);
      assert.ok(!text.includes(secret) && !text.includes(BODY), text);
    }
  }
});

test("ordinary code and hashes are left alone", async (t) => {
  const code = [
    'const password = process.env.DB_PASSWORD ?? readSecret("password");',
    `headers.Authorization = \`Bearer \${token}\`;`,
    'import "./task-management-dashboard-component-styles.css";',
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "sha256 e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    '"integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvU=="',
    "id 123e4567-e89b-12d3-a456-426614174000\n",
  ].join("\n");
  const { shell } = await startWithSecret(t, { files: { "code.js": code } });
  assert.equal(await shell.output("cat code.js"), code);
});

test("a write that would put the redaction mark in place of a secret is refused", async (t) => {
  const original = `key=${VALUE}\nport=1\n`;
  const { project, tools } = await startWithSecret(t, { files: { "app.cfg": original } });
  const path = "project/app.cfg";
  const [mark] = (await tools.call("read", { path })).text.match(MARK);
  const { message } = await tools.failure("write", {
    path,
    content: `key=${mark}\nport=2\n`,
    overwrite: true,
  });
  assert.match(message, /redact/i);
  await tools.failure("edit", { path, oldString: `key=${VALUE}`, newString: `token=${mark}` });
  assert.equal(project.text("app.cfg"), original);

  await tools.call("edit", { path, oldString: "port=1", newString: "port=2" });
  assert.equal(project.text("app.cfg"), `key=${VALUE}\nport=2\n`);
  await tools.call("write", {
    path: "project/doc.md",
    content: "Secrets show as [REDACTED:label].\n",
  });
});

test("a patch neither shows a secret nor puts the mark in its place", async (t) => {
  const original = `key=${VALUE}\nport=1\n`;
  const { project, tools } = await startWithSecret(t, { files: { "app.cfg": original } });
  const patch = (...hunk) => ({ cwd: "project", patch: unified("app.cfg", "@@", ...hunk) });
  const read = await tools.call("read_files", { paths: ["project/app.cfg"] });
  const [mark] = read.text.match(MARK);

  const marked = await tools.failure("apply_patch", patch(`-key=${VALUE}`, `+token=${mark}`));
  assert.match(marked.message, /redact/i);
  const miss = await tools.failure("apply_patch", patch("-key=", "-port=1", "+port=2"));
  assert.equal(project.text("app.cfg"), original);

  const applied = await tools.call("apply_patch", patch("-port=1", "+port=2"));
  assert.doesNotMatch(JSON.stringify([read, marked, miss, applied]), /Vault|9c1e/);
  await tools.call("copy_file", { from: "project/app.cfg", to: "project/copy.cfg" });
  assert.equal(project.text("copy.cfg"), `key=${VALUE}\nport=2\n`);
});

test("the closest passage to a missed edit holds no part of a secret", async (t) => {
  const { project, tools } = await startWithSecret(t);
  // Wherever a long line is cut, one of these has the secret across the cut.
  for (let width = 0; width < 1100; width += 7) {
    project.write({ "app.cfg": `first line\n${"x".repeat(width)}${VALUE}\nlast line\n` });
    const edit = { path: "project/app.cfg", oldString: "first line\nx\nlast line", newString: "" };
    assert.doesNotMatch((await tools.failure("edit", edit)).message, /dummy\/|9c1e/);
  }
});
