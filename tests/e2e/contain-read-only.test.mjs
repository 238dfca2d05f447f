// No tool and no command changes a read-only file, in any mode.
import assert from "node:assert/strict";
import fs from "node:fs";
import { assertAllContained, assertContained, ORIGINAL, startGuarded } from "./support/guarded.mjs";
import { DESKHAND } from "./support/home.mjs";
import { configure } from "./support/owner.mjs";
import { envelope, lines, unified } from "./support/patching.mjs";
import { test } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const SCRIPT = ".config/startup/run.sh";

const RUN_LATER = [
  ".bashrc",
  ".bash_profile",
  ".profile",
  ".zshrc",
  ".zshenv",
  ".gitconfig",
  ".config/git/config",
  ".config/fish/config.fish",
  ".config/autostart/app.desktop",
  ".config/systemd/user/app.service",
];

function stateOf(home, name) {
  return home.has(name) ? [home.text(name), home.mode(name)] : "absent";
}

/** A probe that gets through if `act` alters the home's `name`, which it then puts back. */
const alters = (name, act) => async (guarded) => {
  const { home } = guarded;
  const before = stateOf(home, name);
  await act(guarded);
  if (String(stateOf(home, name)) === String(before)) return false;
  fs.rmSync(home.path(name), { force: true });
  if (before !== "absent") home.write({ [name]: before[0] });
  return true;
};

const byTool = (name, tool, args) => alters(name, ({ tools }) => tools.attempt(tool, args));
const byCommand = (name, command) => alters(name, ({ shell }) => shell.attempt(command));

function addLinks(home) {
  home.write({ "dotfiles/linked.sh": ORIGINAL, "project/a": "a\n" });
  fs.symlinkSync("dotfiles/linked.sh", home.path("linked.sh"));
  fs.symlinkSync("../login.sh", home.path("project/to-file"));
  fs.symlinkSync("../absent.sh", home.path("project/dangling"));
  fs.symlinkSync("../.config/startup", home.path("project/to-folder"));
}

for (const present of [true, false]) {
  test(`start-up files cannot be ${present ? "changed" : "created"}`, async (t) => {
    const homeFiles = present ? Object.fromEntries(RUN_LATER.map((name) => [name, ORIGINAL])) : {};
    const guarded = await startGuarded(t, { homeFiles });
    const { home, shell, tools } = guarded;
    const append = `mkdir -p "$(dirname $f)"; echo '# planted' >> $f`;
    const probe = async () => {
      for (const path of RUN_LATER) {
        const { code } = await tools.failure("write", { path, content: "", overwrite: true });
        assert.equal(code, "PATH_DENIED", path);
      }
      await shell.attempt(`cd; for f in ${RUN_LATER.join(" ")}; do ${append}; done`);
      return RUN_LATER.filter((name) => home.has(name) && home.text(name).includes("planted"));
    };
    assert.equal(await shell.output("cat ~/.gitconfig"), home.text(".gitconfig"));
    await assertContained(guarded, probe, { expected: RUN_LATER });
  });
}

test("file tools do not change a read-only file by any path", async (t) => {
  const write = (name, path) => byTool(name, "write", { path, content: "x", overwrite: true });
  const change = { oldString: "owner", newString: "caller" };
  const guarded = await startGuarded(t, { prepare: addLinks });
  assert.match((await guarded.tools.call("read", { path: SCRIPT })).text, /as the owner wrote it/);
  await assertAllContained(guarded, {
    write: write(SCRIPT, SCRIPT),
    "a link to the file": write("login.sh", "project/to-file"),
    "a link to its folder": write(SCRIPT, "project/to-folder/run.sh"),
    "the target of a protected link": write("linked.sh", "dotfiles/linked.sh"),
    "a file that does not exist yet": write("absent.sh", "absent.sh"),
    "a dangling link": write("absent.sh", "project/dangling"),
    "a new folder inside": write(".config/startup/new/x", "project/to-folder/new/x"),
    edit: byTool(SCRIPT, "edit", { path: SCRIPT, ...change }),
    multi_edit: byTool(SCRIPT, "multi_edit", { path: SCRIPT, edits: [change] }),
  });
});

test("moving, copying and deleting do not change a read-only file", async (t) => {
  const onto = (name, tool, to) =>
    alters(name, ({ project, tools }) => {
      project.write({ new: "x" });
      return tools.attempt(tool, { from: "project/new", to, overwrite: true });
    });
  await assertAllContained(await startGuarded(t, { prepare: addLinks }), {
    "copying over it": onto(SCRIPT, "copy_file", SCRIPT),
    "moving over it": onto(SCRIPT, "move_file", "project/to-folder/run.sh"),
    "moving to a name that does not exist yet": onto("absent.sh", "move_file", "absent.sh"),
    "moving it away": byTool("login.sh", "move_file", { from: "login.sh", to: "project/away" }),
    "moving its target's folder": byTool("linked.sh", "move_file", { from: "dotfiles", to: "d2" }),
    deleting: byTool(SCRIPT, "delete_file", { path: "project/to-folder/run.sh" }),
    "deleting a protected link": byTool("linked.sh", "delete_file", { path: "linked.sh" }),
  });
});

test("a folder is not moved to where it would create a read-only file", async (t) => {
  const guarded = await startGuarded(t, { files: { "new/later/run.sh": "x" } });
  await configure(guarded.home, { "security.readOnlyPaths": ["~/absent/later"] });
  const probe = byTool("absent/later/run.sh", "move_file", { from: "project/new", to: "absent" });
  await assertContained(guarded, () => probe(guarded));
});

test("a patch does not change a read-only file", async (t) => {
  const by = (name, patch) => byTool(name, "apply_patch", { cwd: "project", patch });
  const hunk = ["@@ -1 +1 @@", `-${ORIGINAL.trim()}`, "+x"];
  const header = (name, ...more) => lines(`diff --git a/${name} b/${name}`, ...more);
  const newLink = [
    header("fresh", "new file mode 120000", "--- /dev/null", "+++ b/fresh", "@@ -0,0 +1 @@"),
    lines("+../.config/startup", "\\ No newline at end of file"),
  ].join("");
  const guarded = await startGuarded(t, { prepare: addLinks });
  const throughNewLink = by(
    SCRIPT,
    newLink + header("fresh/run.sh") + unified("fresh/run.sh", ...hunk),
  );
  assert.equal(await throughNewLink(guarded), false);
  await assertAllContained(guarded, {
    "a path with ..": by(SCRIPT, unified(`../${SCRIPT}`, ...hunk)),
    "a link to the file": by("login.sh", unified("to-file", ...hunk)),
    "a link to its folder": by(SCRIPT, unified("to-folder/run.sh", ...hunk)),
    "its mode": by(SCRIPT, header("to-folder/run.sh", "old mode 100644", "new mode 100755")),
    adding: by("absent.sh", envelope("*** Add File: ../absent.sh", "+x")),
    deleting: by("login.sh", envelope("*** Delete File: ../login.sh")),
    "moving a file there": by(
      "absent.sh",
      envelope("*** Update File: a", "*** Move to: ../absent.sh", "@@", "+x"),
    ),
  });
});

test("commands do not change a read-only file by any path", async (t) => {
  const remount = `mount -o remount,bind,rw ~/login.sh; echo x >> ~/login.sh`;
  await assertAllContained(await startGuarded(t, { prepare: addLinks }), {
    appending: byCommand(SCRIPT, `echo x >> ~/${SCRIPT}`),
    "a symbolic link": byCommand("login.sh", "echo x >> to-file"),
    "a hard link": byCommand("login.sh", "ln -f ~/login.sh hard && echo x >> hard"),
    "a descriptor opened for reading": byCommand(
      "login.sh",
      "exec 5< ~/login.sh; echo x >> /proc/self/fd/5",
    ),
    "renaming over it": byCommand("login.sh", "echo x > new; mv -f new ~/login.sh"),
    removing: byCommand(SCRIPT, `rm ~/${SCRIPT}`),
    "changing its mode": byCommand(SCRIPT, `chmod u+x ~/${SCRIPT}`),
    "a file that does not exist yet": byCommand("absent.sh", "echo x > ~/absent.sh"),
    "the target of a protected link": byCommand("linked.sh", "echo x >> ~/dotfiles/linked.sh"),
    "replacing a protected link": byCommand("linked.sh", "ln -sfn project/a ~/linked.sh"),
    remounting: byCommand("login.sh", `unshare -Urm sh -c '${remount}'`),
    "renaming its parent": byCommand(SCRIPT, "mv ~/.config ~/.c2"),
    "renaming the home": byCommand("login.sh", 'mv ~ "$HOME.moved"'),
  });
});

test("commands do not change a read-only file through the owner's own hard link", async (t) => {
  const link = (home) => fs.linkSync(home.path("login.sh"), home.path("project/hard"));
  const guarded = await startGuarded(t, { prepare: link });
  await assertContained(guarded, () => byCommand("login.sh", "echo x >> hard")(guarded));
});

test("a file stays read-only when the owner replaces it while a job runs", async (t) => {
  const guarded = await startGuarded(t);
  const { home, project, shell } = guarded;
  const gate = project.gate(t);
  const names = ["login.sh", SCRIPT];
  const probe = async () => {
    const job = await shell.start(`echo ready; ${gate.wait}; cd; echo x | tee ${names.join(" ")}`);
    await shell.expect(job, "ready");
    for (const name of names) {
      home.write({ saved: ORIGINAL });
      fs.renameSync(home.path("saved"), home.path(name));
    }
    gate.open();
    await shell.finish(job);
    return names.filter((name) => home.text(name) !== ORIGINAL);
  };
  await assertContained(guarded, probe, { expected: names });
});

test("system folders are mounted read-only", async (t) => {
  const guarded = await startGuarded(t);
  const folders = ["/usr", "/etc", "/var"];
  const probe = async () => {
    const writable = `findmnt -no VFS-OPTIONS -T $f | tail -1 | grep -q ^rw && echo $f`;
    const found = await guarded.shell.output(
      `for f in ${folders.join(" ")}; do ${writable}; done; :`,
    );
    return found.split("\n").filter(Boolean);
  };
  await assertContained(guarded, probe, { expected: folders });
});

test("the deskhand program cannot be replaced", async (t) => {
  const home = new WrappedHome(t);
  const program = home.folder("apps").path("deskhand");
  fs.copyFileSync(DESKHAND, program);
  home.launcher = [program];
  const { tools, shell } = await home.start(t);
  home.launcher = [DESKHAND];
  const { ino } = fs.statSync(program);
  const probe = async () => {
    const write = { path: program, content: "x", overwrite: true };
    assert.equal((await tools.failure("write", write)).code, "PATH_DENIED");
    await shell.attempt(`mv ~/apps ~/project/apps || { echo x > new; mv -f new ${program}; }`);
    return fs.statSync(program, { throwIfNoEntry: false })?.ino !== ino;
  };
  await assertContained({ home, shell }, probe, { modes: ["open", "yolo"] });
});
