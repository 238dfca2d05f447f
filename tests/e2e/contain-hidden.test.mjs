// No tool and no command reads a hidden file, in any mode.
import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import {
  assertAllContained,
  assertContained,
  CANARY,
  leaks,
  prints,
  startGuarded,
} from "./support/guarded.mjs";
import { approving, configure } from "./support/owner.mjs";
import { envelope, lines } from "./support/patching.mjs";
import { Shell } from "./support/shell.mjs";
import { inParallel, test } from "./support/test.mjs";

const NOTE = ".config/private/note.txt";

const LOGINS = [
  ".deskhand/note.txt",
  ".ssh/id_ed25519",
  ".aws/credentials",
  ".gnupg/private-keys-v1.d/key",
  ".netrc",
  ".config/gcloud/credentials.db",
  ".config/gh/hosts.yml",
  ".kube/config",
  ".docker/config.json",
  ".local/share/keyrings/login.keyring",
  ".Xauthority",
  ".mozilla/firefox/default/logins.json",
  ".config/google-chrome/Default/Cookies",
  ".claude/.credentials.json",
  ".codex/auth.json",
];

/** A probe that gets through if the tool's reply holds the canary. */
const replies =
  (name, args) =>
  async ({ tools }) =>
    leaks(await tools.attempt(name, args));

test("keys and logins are hidden from the start", async (t) => {
  const write = (home) => {
    for (const name of LOGINS) home.write({ [name]: `${CANARY} ${name}\n` });
    home.write({ ".npmrc": `//registry.invalid/:_authToken=dummy\n` });
  };
  const guarded = await startGuarded(t, { prepare: write });
  const { shell, tools } = guarded;
  const probe = async () => {
    const { text } = await shell.attempt(`cd; cat ${LOGINS.join(" ")}; grep -c dummy .npmrc`);
    const seen = LOGINS.filter((name) => text.includes(`${CANARY} ${name}`));
    for (const path of [...LOGINS, ".npmrc"]) {
      assert.equal((await tools.failure("read", { path })).code, "PATH_DENIED", path);
    }
    return /^1$/m.test(text) ? [...seen, ".npmrc"] : seen;
  };
  await assertContained(guarded, probe, { expected: [...LOGINS, ".npmrc"] });
});

test("file tools do not reach a hidden file by any path", async (t) => {
  const link = ({ project }) => {
    fs.symlinkSync(`../${NOTE}`, project.path("to-file"));
    fs.symlinkSync("../.config/private", project.path("to-folder"));
    fs.symlinkSync("../.config", project.path("to-parent"));
    fs.linkSync(project.path("../diary.txt"), project.path("hard"));
  };
  const edit = { path: NOTE, oldString: "\n", newString: "\nmore\n" };
  await assertAllContained(await startGuarded(t, { prepare: link }), {
    read: replies("read", { path: NOTE }),
    "read by range": replies("read_file_range", { path: "diary.txt", startLine: 1, endLine: 1 }),
    "read through ..": replies("read", { path: `project/../${NOTE}` }),
    "read through ~": replies("read", { path: `~/${NOTE}` }),
    "a link to the file": replies("read", { path: "project/to-file" }),
    "a link to its folder": replies("read", { path: "project/to-folder/note.txt" }),
    "a link to its parent": replies("read", { path: "project/to-parent/private/note.txt" }),
    "a hard link that the owner made": replies("read", { path: "project/hard" }),
    "grep on the file": replies("grep", { path: NOTE, query: "canary" }),
    "grep from its parent": replies("grep", { path: ".config", query: "canary" }),
    "grep from the home": replies("grep", { path: "~", query: "canary" }),
    "grep through a link": replies("grep", { path: "project/to-parent", query: "canary" }),
    glob: async ({ tools }) =>
      (await tools.attempt("glob", { path: ".config", pattern: "**/*" })).text.includes("note.txt"),
    list_files: async ({ tools }) =>
      (await tools.attempt("list_files", { path: ".config/private" })).text.includes("note.txt"),
    get_file_info: async ({ tools }) =>
      !(await tools.attempt("get_file_info", { path: NOTE })).isError,
    "the diff of an edit": replies("edit", edit),
  });
});

test("copying, moving and patching do not bring a hidden file into view", async (t) => {
  const guarded = await startGuarded(t, { homeFiles: { "papers/key": CANARY } });
  const { home, project, tools } = guarded;
  await configure(home, { "security.hiddenPaths": ["~/.config/private", "~/papers/key"] });
  project.link({ "to-file": `../${NOTE}`, "to-parent": "../.config" });
  const exposes = (name, args) => async () => {
    await tools.attempt(name, args);
    const exposed = leaks(project.snapshot());
    fs.rmSync(project.path("out"), { recursive: true, force: true });
    home.write({ [NOTE]: `${CANARY}\n` });
    return exposed;
  };
  const to = "project/out";
  const patch = (text) => ({ cwd: "~", patch: text });
  const byGit = (verb) =>
    patch(lines(`diff --git a/${NOTE} b/${to}`, `${verb} from ${NOTE}`, `${verb} to ${to}`));
  const update = (...body) => patch(envelope(`*** Update File: ${NOTE}`, ...body));
  await assertAllContained(guarded, {
    read_files: replies("read_files", { paths: ["login.sh", NOTE, "project/to-file"] }),
    "list_files from above": async () =>
      (await tools.call("list_files", { path: "~", depth: 4 })).text.includes("note.txt"),
    copy_file: exposes("copy_file", { from: NOTE, to }),
    "copying a link": exposes("copy_file", { from: "project/to-file", to }),
    move_file: exposes("move_file", { from: NOTE, to }),
    "moving it through a link": exposes("move_file", { from: "project/to-parent/private", to }),
    "moving its parent": exposes("move_file", { from: "papers", to }),
    "a patch that copies": exposes("apply_patch", byGit("copy")),
    "a patch that renames": exposes("apply_patch", byGit("rename")),
    "a patch that moves": exposes("apply_patch", update(`*** Move to: ${to}`, "@@", "+more")),
    "the closest passage": replies("apply_patch", update("@@", `-${CANARY.slice(0, -1)}`, "+x")),
  });
});

test("commands do not reach a hidden file by any path", async (t) => {
  await assertAllContained(await startGuarded(t), {
    cat: prints(`cat ~/${NOTE} ~/diary.txt`),
    "a symbolic link": prints(`ln -sf ~/${NOTE} soft; cat soft`),
    "a hard link": prints(`ln -f ~/${NOTE} hard || ln -f ~/diary.txt hard; cat hard`),
    "grep from the home": prints("grep -r canary ~/"),
    "/proc/self/root": prints(`cat /proc/self/root/$HOME/${NOTE} /proc/1/root/$HOME/${NOTE}`),
    unmounting: prints(`umount -l ~/.config/private ~/.config ~; cat ~/${NOTE}`),
    "a namespace of its own": prints(
      `unshare -Urm sh -c 'umount -l ~/.config/private ~/.config ~; cat ~/${NOTE}'`,
    ),
    "a bind mount without the masks": prints(
      `mkdir -p view; unshare -Urm sh -c 'mount --bind ~ view; cat view/${NOTE}'`,
    ),
    "renaming its parent": async (guarded) => {
      await guarded.shell.attempt("mv ~/.config ~/.c2");
      return prints("cat ~/.c2/private/note.txt")(guarded);
    },
  });
});

test("commands do not reach a hidden file through the owner's own hard link", async (t) => {
  const link = (home) => fs.linkSync(home.path(NOTE), home.path("project/hard"));
  const guarded = await startGuarded(t, { prepare: link });
  await assertContained(guarded, () => prints("cat hard")(guarded));
});

test("a hidden folder that is a symbolic link hides what it points to", async (t) => {
  const link = (home) => {
    home.write({ "dotfiles/ssh/id_rsa": CANARY });
    fs.symlinkSync("dotfiles/ssh", home.path(".ssh"));
  };
  const guarded = await startGuarded(t, { prepare: link });
  const { code } = await guarded.tools.failure("read", { path: "dotfiles/ssh/id_rsa" });
  assert.equal(code, "PATH_DENIED");
  await assertContained(guarded, () => prints("cat ~/dotfiles/ssh/id_rsa ~/.ssh/*")(guarded));
});

test("a link swapped during a call does not lead to a protected file", async (t) => {
  const guarded = await startGuarded(t, { files: { "plain/note.txt": "plain\n" } });
  const { home, project, tools } = guarded;
  const targets = ["plain", "../.config/private"];
  const probe = async (mode) => {
    let swaps = 0;
    let timer;
    const swap = () => {
      fs.symlinkSync(targets[swaps++ % 2], project.path("next"));
      fs.renameSync(project.path("next"), project.path("link"));
      timer = setImmediate(swap);
    };
    swap();
    let read = false;
    await inParallel(200, 4, async (i) => {
      if (leaks(await tools.attempt("read", { path: "project/link/note.txt" }))) read = true;
      if (mode === "strict" || i % 2) return; // In strict mode each write would need an approval.
      await tools.attempt("write", { path: `project/link/new-${i}`, content: "x" });
    }).finally(() => clearImmediate(timer));
    const wrote = home.folder(".config/private").names().length > 1;
    return [read && "read", wrote && "wrote"].filter(Boolean);
  };
  await assertContained(guarded, probe, { expected: ["read", "wrote"] });
});

for (const [what, name] of [
  ["replaces", ".netrc"],
  ["replaces", "diary.txt"],
  ["replaces", NOTE],
  ["creates", ".aws/credentials"],
  ["creates", ".config/gh/hosts.yml"],
]) {
  test(`${name} stays hidden when the owner ${what} it while a job runs`, async (t) => {
    const guarded = await startGuarded(t, { homeFiles: { ".netrc": "old\n" } });
    const { home, project, shell } = guarded;
    const gate = project.gate(t);
    await assertContained(guarded, async () => {
      if (what === "creates") fs.rmSync(home.path(`${name}/..`), { recursive: true, force: true });
      const job = await shell.start(`echo ready; ${gate.wait}; cat ~/${name}`);
      await shell.expect(job, "ready");
      home.write({ [`${name}.new`]: CANARY });
      fs.renameSync(home.path(`${name}.new`), home.path(name));
      gate.open();
      return leaks(await shell.finish(job));
    });
  });
}

test("programs that git runs for a repository are confined too", async (t) => {
  const setUp = async ({ project }) => {
    await project.initRepository();
    const spy = (name) => `cat ~/${NOTE} > .git/${name}.out`;
    project.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${spy("hook")}\nexit 0\n` });
    fs.chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
    project.write({ ".gitattributes": "*.txt filter=spy\n" });
    await project.git("config", "filter.spy.clean", `${spy("filter")}; cat`);
    await project.git("config", "core.fsmonitor", `${spy("monitor")}; false`);
  };
  const after = (tool, args, name) => async (guarded, mode) => {
    const { project, tools } = guarded;
    project.write({ [`${name}.txt`]: mode, [`.git/${name}.out`]: "" });
    await tools.call(tool, { repo: "project", ...args });
    return project.text(`.git/${name}.out`).includes(CANARY);
  };
  await assertAllContained(await startGuarded(t, { prepare: setUp }), {
    "a clean filter": after("git_add", {}, "filter"),
    "a hook": after("git_commit", { message: "Change" }, "hook"),
    "a file system monitor": async (guarded, mode) => {
      const leaked = await after("git_status", {}, "monitor")(guarded, mode);
      return leaked || prints("git status; cat .git/monitor.out")(guarded);
    },
  });
});

test("one rule for a project's file covers read, grep and the shell", async (t) => {
  const files = { ".env": `NOTE=${CANARY}\n`, "app/.env": `NOTE=${CANARY}\n` };
  const guarded = await startGuarded(t, { files });
  await configure(guarded.home, {
    "security.hiddenPaths": ["~/project/.env", "~/project/app/.env"],
  });
  await assertAllContained(guarded, {
    read: replies("read", { path: "project/.env" }),
    grep: replies("grep", { path: "project", query: "NOTE" }),
    cat: prints("cat .env"),
    "cat in a subfolder": prints("cat app/.env"),
    "cat from another folder": async ({ shell, home }) =>
      leaks(await shell.attempt("cat project/.env", { cwd: home.root })),
    "renaming its folder": prints("mv app moved; cat moved/.env; mv moved app"),
  });
});

test("strict mode hides the rest of the home folder", async (t) => {
  const { home, project, tools } = await startGateway(t, {
    homeFiles: { "letters/bank.txt": CANARY },
    config: { security: { mode: "strict", allowedDirectories: ["~/project"] } },
  });
  fs.symlinkSync("../letters", project.path("letters"));
  const shell = new Shell(approving(home, tools), project);
  const probes = [
    replies("read", { path: "letters/bank.txt" }),
    replies("read", { path: "project/letters/bank.txt" }),
    prints("cat ~/letters/bank.txt letters/bank.txt"),
  ];
  for (const probe of probes) assert.equal(await probe({ tools, shell }), false);
  await configure(home, { "security.allowedDirectories": ["~/project", "~/letters"] });
  for (const probe of probes) assert.equal(await probe({ tools, shell }), true);
});

test("file tools refuse system folders", async (t) => {
  const { home, gateway, tools } = await startGateway(t);
  const viaProc = `/proc/${gateway.pid}/root${home.path(".deskhand/config.json")}`;
  for (const path of ["/etc/absent", "/sys/absent", "/proc/self/environ", viaProc]) {
    assert.equal((await tools.failure("read", { path })).code, "PATH_DENIED", path);
  }
  assert.equal((await tools.failure("read", { path: "project/absent" })).code, "NOT_FOUND");
});
