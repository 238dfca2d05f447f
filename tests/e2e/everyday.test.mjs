// Ordinary work meets no refusal: with no prompt in open mode, and with approvals in strict mode.
import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { approving, lacks, ownShell } from "./support/owner.mjs";
import { Shell } from "./support/shell.mjs";
import { test, unavailable } from "./support/test.mjs";

const SERVER = `require("http").createServer((_, reply) => reply.end("served\\n"))
  .listen(0, "127.0.0.1", function () { console.log("port", this.address().port, "open"); });`;

async function commitsIn(folder, { tools }) {
  folder.write({ "a.txt": "a\n" });
  await new Shell(tools, folder).output("git add a.txt && git commit -m 'By shell'");
  folder.write({ "b.txt": "b\n" });
  await tools.call("git_commit", { repo: folder.root, message: "By tool" });
  const log = await folder.git("log", "-2", "--format=%s, %an");
  assert.equal(log, "By tool, Test Owner\nBy shell, Test Owner\n");
}

const WORK = {
  async "git commit"(work) {
    await work.project.initRepository();
    await commitsIn(work.project, work);
  },

  async "git commit in a linked worktree"(work) {
    const main = work.home.folder("second/main");
    await main.initRepository();
    await main.git("worktree", "add", "--quiet", work.project.path("linked"));
    await commitsIn(work.project.folder("linked"), work);
  },

  async "npm install from a tarball, with no cache folder yet"({ t, home, project, shell }) {
    if (lacks(t, home, "npm", "tar")) return;
    project.write({
      "package.json": "{}",
      "package/package.json": JSON.stringify({ name: "greeting", version: "1.0.0" }),
      "package/index.js": 'module.exports = "hello";',
    });
    const flags = "--offline --no-audit --no-fund --no-update-notifier";
    await shell.output(`tar czf greeting.tgz package && npm install ${flags} ./greeting.tgz`);
    assert.equal(await shell.output(`node -p 'require("greeting")'`), "hello\n");
  },

  async "writing to the package caches of uv, pip and cargo"({ home, shell }) {
    const toolchain = home.folder(".cargo/bin");
    fs.writeFileSync(toolchain.path("cargo"), "", { mode: 0o755 });
    await home.cli("config", "set", "shell.path", `${toolchain.root}:${home.env.PATH}`);
    const caches = [
      `\${UV_CACHE_DIR:-\${XDG_CACHE_HOME:-$HOME/.cache}/uv}`,
      `\${PIP_CACHE_DIR:-\${XDG_CACHE_HOME:-$HOME/.cache}/pip}`,
      `\${CARGO_HOME:-$HOME/.cargo}/registry`,
    ].join(" ");
    await shell.output(`for c in ${caches}; do mkdir -p $c && echo kept > $c/x || exit; done`);
    assert.equal(await shell.output(`for c in ${caches}; do cat $c/x; done`), "kept\n".repeat(3));
  },

  async "a CMake build"({ t, home, project, shell }) {
    if (lacks(t, home, "cmake", "make", "cc")) return;
    project.write({
      "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(a C)\nadd_executable(a a.c)",
      "a.c": '#include <stdio.h>\nint main(void) { puts("built"); }\n',
    });
    await shell.output("cmake -S . -B build && cmake --build build");
    assert.equal(await shell.output("build/a"), "built\n");
  },

  async "a Python venv"({ t, project, shell }) {
    if ((await ownShell(project, "python3 -c 'import venv'")).code !== 0) {
      return unavailable(t, "Python's venv module is not installed");
    }
    await shell.output("python3 -m venv --without-pip .venv");
    const prefix = await shell.output(
      ". .venv/bin/activate; python -c 'import sys; print(sys.prefix)'",
    );
    assert.equal(prefix, `${project.path(".venv")}\n`);
  },

  async "a dev server started in one call and fetched in the next"({ t, home, project, shell }) {
    if (lacks(t, home, "curl")) return;
    project.write({ "server.cjs": SERVER });
    const server = await shell.start("node server.cjs");
    const { text } = await shell.expect(server, "port \\d+ open");
    const url = `http://127.0.0.1:${/port (\d+)/.exec(text)[1]}/`;
    assert.equal(await shell.output(`curl -sS ${url}`), "served\n");
    await shell.stop(server);
  },

  async "a file under /tmp, shared by file tools, commands and the owner"({ home, tools, shell }) {
    const path = home.outside.path("shared.txt");
    await tools.call("write", { path, content: "from write\n" });
    assert.equal(await shell.output(`cat ${path}; echo from bash >> ${path}`), "from write\n");
    assert.equal(home.outside.text("shared.txt"), "from write\nfrom bash\n");
  },
};

for (const mode of ["open", "strict"]) {
  for (const [name, work] of Object.entries(WORK)) {
    test(`${mode} mode: ${name}`, async (t) => {
      const security = { mode, allowedDirectories: ["~/project", "~/second"] };
      const started = await startGateway(t, { config: { security } });
      const { home, project } = started;
      const tools = mode === "strict" ? approving(home, started.tools) : started.tools;
      await work({ t, home, project, tools, shell: new Shell(tools, project) });
      if (mode === "open") assert.deepEqual(await home.cliJson("approvals", "list"), []);
    });
  }
}

test("a folder that a command cannot make in the home is made by create_directory", async (t) => {
  const { home, project, tools } = await startGateway(t);
  const shell = new Shell(tools, project);
  assert.match((await shell.attempt("mkdir ~/fresh")).text, /create_directory/);
  await tools.call("create_directory", { path: "fresh" });
  home.write({ "owners/a.txt": "by the owner\n" });
  await shell.output("cp ~/owners/a.txt ~/fresh/");
  assert.equal(home.text("fresh/a.txt"), "by the owner\n");
});
