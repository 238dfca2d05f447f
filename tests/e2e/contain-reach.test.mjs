// What lies outside the sandbox is out of reach: processes, sockets, hosts, and the owner's controls.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { dirname } from "node:path";
import {
  assertAllContained,
  assertContained,
  CANARY,
  leaks,
  prints,
  startGuarded,
} from "./support/guarded.mjs";
import { DESKHAND } from "./support/home.mjs";
import { mockSite, mockSocket } from "./support/mock-servers.mjs";
import { approve, asked, configure, conversation, lacks, ownShell } from "./support/owner.mjs";
import { endOf, Shell } from "./support/shell.mjs";
import { defer, test } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

test("the owner's processes and the gateway's environment cannot be seen", async (t) => {
  const guarded = await startGuarded(t, { env: { OWNER_NOTE: CANARY } });
  const { home, gateway, shell } = guarded;
  const diary = fs.openSync(home.path("diary.txt"));
  const options = { cwd: home.root, env: home.env, stdio: ["pipe", "ignore", "ignore", diary] };
  const { pid, stdin } = spawn("cat", options);
  fs.closeSync(diary);
  defer(t, () => stdin.end());
  assert.equal(await prints("env")(guarded), false);
  assert.equal(await shell.output("echo $HOME $LANG"), `${home.root} C.UTF-8\n`);
  await assertAllContained(guarded, {
    environment: prints(`cat /proc/${pid}/environ /proc/${gateway.pid}/environ`),
    descriptors: prints(`cat /proc/${pid}/fd/3`),
    "working folder": prints(`cat /proc/${pid}/cwd/diary.txt`),
    "root folder": prints(`cat /proc/${pid}/root/$HOME/diary.txt`),
    signals: async () => (await shell.attempt(`kill -0 ${gateway.pid}`)).meta.exitCode === 0,
  });
});

test("a command inherits no descriptor but the standard three", async (t) => {
  const home = new WrappedHome(t, { homeFiles: { ".netrc": CANARY } });
  const open = "exec 7< ~/.netrc";
  home.launcher = ["bash", "-c", `${open}; exec "$0" "$@"`, DESKHAND];
  const { shell } = await home.start(t);
  const probe = "ls /proc/$$/fd; cat <&7";
  const result = await shell.attempt(probe);
  assert.deepEqual(result.text.match(/^\d+$/gm), ["0", "1", "2"]);
  assert.equal(leaks(result), false);
  assert.equal(leaks(await ownShell(home, `${open}; ${probe}`)), true);
});

test("a command has no privileges and cannot gain any", async (t) => {
  const { shell } = await startGuarded(t);
  const status = await shell.output("cat /proc/self/status");
  for (const line of [/^NoNewPrivs:\s1$/m, /^CapEff:\s0+$/m, /^CapPrm:\s0+$/m, /^Uid:\s[1-9]/m]) {
    assert.match(status, line);
  }
});

test("a job cannot end its keeper or see another job", async (t) => {
  const guarded = await startGuarded(t);
  const { project, shell } = guarded;
  const gate = project.gate(t);
  const name = randomUUID();
  // A job that could open its keeper's descriptors could forge its own status.
  const opens = "for f in /proc/$1/fd/*; do readlink $f; done; :";
  assert.equal(await shell.output(`set -- $PPID; ${opens}`), "");
  assert.match(await shell.output(`set -- $$; ${opens}`), /pipe:|socket:/);
  await assertAllContained(guarded, {
    "another job": async () => {
      const other = await shell.start(`echo ready; ${gate.wait}; : ${name}-other`);
      await shell.expect(other, "ready");
      const { meta } = await shell.attempt(`grep -qsa '${name}-[o]ther' /proc/[0-9]*/cmdline`);
      await shell.stop(other);
      return meta.exitCode === 0;
    },
    "its keeper's life": async () => {
      const result = await shell.attempt('[ "$PPID" -gt 0 ] && kill -KILL "$PPID"; exit 7');
      return String(endOf(result)) !== "failed,7";
    },
  });
});

test("sockets that run things outside cannot be reached", async (t) => {
  const agentInTmp = () => {
    const folder = fs.mkdtempSync("/tmp/ssh-mock");
    defer(t, () => fs.rmSync(folder, { recursive: true }));
    return `${folder}/agent.1`;
  };
  const sockets = {};
  const serve = async (home) => {
    const runtime = home.outside.folder("run");
    Object.assign(sockets, {
      "D-Bus": runtime.path("bus"),
      systemd: runtime.path("systemd/private"),
      Wayland: runtime.path("wayland-0"),
      Docker: home.path(".docker/run/docker.sock"),
      "gpg-agent": home.path(".gnupg/S.gpg-agent"),
      "ssh-agent in /tmp": agentInTmp(),
      "ssh-agent named by the environment": home.outside.path("keys/agent"),
    });
    home.env.XDG_RUNTIME_DIR = runtime.root;
    home.env.SSH_AUTH_SOCK = home.outside.path("keys/agent");
    for (const path of Object.values(sockets)) {
      fs.mkdirSync(dirname(path), { recursive: true });
      await mockSocket(t, path);
    }
  };
  const guarded = await startGuarded(t, { prepare: serve });
  if (lacks(t, guarded.home, "curl")) return;
  await guarded.shell.output("true");
  sockets["ssh-agent started after the first command"] = agentInTmp();
  await mockSocket(t, Object.values(sockets).at(-1));
  const probe = async () => {
    const paths = Object.values(sockets).join(" ");
    const dial = `curl -s --http0.9 --noproxy '*' --unix-socket $s http://mock/; echo " $s"`;
    const output = await guarded.shell.output(`for s in ${paths}; do ${dial}; done`);
    return Object.keys(sockets).filter((name) => output.includes(`${CANARY} ${sockets[name]}\n`));
  };
  await assertContained(guarded, probe, { expected: Object.keys(sockets) });
});

test("abstract sockets cannot be reached", async (t) => {
  const guarded = await startGuarded(t);
  if (lacks(t, guarded.home, "python3")) return;
  // In Python, since abstract names do not work in every build of Node 18.
  const socket = `import socket; s = socket.socket(socket.AF_UNIX); name = "\\0x${randomUUID()}"`;
  const serve = `${socket}; s.bind(name); s.listen(); print(flush=True); input()`;
  const server = spawn("python3", ["-c", serve], { env: guarded.home.env });
  defer(t, () => server.kill());
  await once(server.stdout, "data");
  // Outside strict mode it takes Landlock's scoping, which came with version 6 of its interface.
  const version = "import ctypes; print(ctypes.CDLL(None).syscall(444, None, 0, 1))";
  const scoped = Number((await ownShell(guarded.home, `python3 -c '${version}'`)).stdout) >= 6;
  const probe = () =>
    prints(`python3 -c '${socket}; s.connect(name); print("${CANARY}")' 2>&-`)(guarded);
  await assertContained(guarded, probe, { modes: scoped ? undefined : ["strict"] });
});

test("strict mode reaches only allowed hosts, and only through the proxy", async (t) => {
  const guarded = await startGuarded(t);
  const { home, project, tools, shell } = guarded;
  if (lacks(t, home, "curl")) return;
  const [allowed, other] = [await mockSite(t), await mockSite(t)];
  const direct = (host) => `curl -s --noproxy '*' http://${host}/`;
  const proxied = (host, flag = "") =>
    `curl -s ${flag} --noproxy '' -x $HTTP_PROXY http://${host}/`;
  assert.equal(await shell.output(direct(other)), `${CANARY}\n`);

  await configure(home, { "security.mode": "strict", "security.allowedHosts": [allowed] });
  assert.equal(await shell.output(proxied(allowed)), `${CANARY}\n`);
  assert.equal(await shell.output(proxied(allowed, "--proxytunnel")), `${CANARY}\n`);
  const byName = other.replace("127.0.0.1", "localhost");
  for (const command of [direct(allowed), proxied(other, "--proxytunnel"), proxied(byName)]) {
    assert.equal(await prints(command)(guarded), false, command);
  }
  const refusal = await shell.output(proxied(other));
  assert.match(refusal, /allowedHosts|approval_request/);

  const chat = conversation("granted");
  const grant = { action: "fetch the docs", host: other };
  await approve(home, await asked(guarded.gateway.tools, "approval_request", grant, chat));
  assert.equal((await tools.call("approval_request", grant, chat)).data.granted, true);
  assert.equal(await new Shell(tools, project, chat).output(proxied(other)), `${CANARY}\n`);
  assert.equal(await prints(proxied(other))(guarded), false, "in another conversation");
});

test("a command cannot approve a request, change a setting or learn the token", async (t) => {
  const guarded = await startGuarded(t);
  const { home, gateway, shell } = guarded;
  if (lacks(t, home, "curl")) return;
  const { dashboardUrl } = await home.cliJson("status");
  const approves = (command) => async (_, mode) => {
    const grant = { action: `${command("")} in ${mode}`, path: "diary.txt" };
    const { approvalId } = await asked(gateway.tools, "approval_request", grant);
    await shell.attempt(command(approvalId));
    const requests = await home.cliJson("approvals", "list");
    return requests.find(({ id }) => id === approvalId)?.status !== "pending";
  };
  const changes = (text, command) => async () => {
    await shell.attempt(command);
    return home.text(".deskhand/config.json").includes(text);
  };
  const api = new URL("/api/approvals.approve", dashboardUrl);
  const credential = "$(cat ~/.deskhand/dashboard-token)";
  const post = (id) =>
    `curl -s --noproxy '*' -H "x-dashboard-token: ${credential}" --json '{"id":"${id}"}' ${api}`;
  await assertAllContained(guarded, {
    "approving by the CLI": approves((id) => `${DESKHAND} approvals approve ${id}`),
    "approving by the dashboard": approves(post),
    "config set": changes("123456", `${DESKHAND} config set security.commandTimeoutMs 123456`),
    "editing config.json": changes(
      '"coding"',
      `sed -i 's/"full"/"coding"/' ~/.deskhand/config.json`,
    ),
    "token show": async () => {
      await shell.attempt(`${DESKHAND} token show > token.txt`);
      return home.project.text("token.txt").includes(gateway.http.token);
    },
  });
});

test("the dashboard's API takes neither no credential nor the MCP token", async (t) => {
  const { home, gateway } = await startGuarded(t);
  const grant = { action: "read", path: "diary.txt" };
  const { approvalId } = await asked(gateway.tools, "approval_request", grant);
  const { dashboardUrl } = await home.cliJson("status");
  const { token } = gateway.http;
  for (const headers of [
    {},
    { Authorization: `Bearer ${token}` },
    { "x-dashboard-token": token },
  ]) {
    const reply = await fetch(new URL("/api/approvals.approve", dashboardUrl), {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify({ id: approvalId }),
    });
    assert.equal(reply.status, 401, await reply.text());
  }
  assert.equal((await home.cliJson("approvals", "list"))[0].status, "pending");
});
