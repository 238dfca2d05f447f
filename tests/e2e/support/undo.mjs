// Taking calls back, and comparing trees exactly.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { startGateway } from "./gateway.mjs";
import { approving, filesBelow } from "./owner.mjs";
import { Shell } from "./shell.mjs";

const MAX_SHOWN_BYTES = 60;

function describe(path) {
  const info = fs.lstatSync(path);
  const mode = (info.mode & 0o7777).toString(8);
  if (info.isSymbolicLink()) return `link ${fs.readlinkSync(path, "latin1")}`;
  if (info.isDirectory()) return `folder ${mode}`;
  if (!info.isFile()) return `special ${mode}`;
  const bytes = fs.readFileSync(path);
  if (bytes.length <= MAX_SHOWN_BYTES) return `file ${mode} ${bytes.toString("latin1")}`;
  return `file ${mode} sha256 ${createHash("sha256").update(bytes).digest("hex")}`;
}

/** Each entry below `folder`, but for `.git`, as `{name: "kind mode content"}`. */
export function treeOf(folder) {
  const tree = {};
  // Names are bytes, which latin1 carries whether or not they are UTF-8.
  const root = Buffer.from(`${folder.root}/`).toString("latin1");
  const visit = (prefix) => {
    for (const name of fs.readdirSync(Buffer.from(root + prefix, "latin1"), "latin1")) {
      if (name === ".git") continue;
      const bytes = Buffer.from(prefix + name, "latin1");
      const entry = describe(Buffer.from(root + prefix + name, "latin1"));
      tree[Buffer.from(`${bytes}`).equals(bytes) ? `${bytes}` : `hex ${bytes.toString("hex")}`] =
        entry;
      if (entry.startsWith("folder")) visit(`${prefix}${name}/`);
    }
  };
  visit("");
  return tree;
}

/** Fails with the entries that differ, and no others. */
export function assertTree(folder, expected, context = "the tree") {
  const actual = treeOf(folder);
  const differences = Object.keys({ ...actual, ...expected })
    .filter((name) => actual[name] !== expected[name])
    .map((name) => JSON.stringify({ name, is: actual[name], expected: expected[name] }));
  assert.ok(
    differences.length === 0,
    `${context} differs:\n${differences.slice(0, 20).join("\n")}`,
  );
}

/** File tools answer with data, and commands with text and `meta`. */
export const fieldsOf = (result) => result.data ?? result.meta;

export function checkpointOf(result) {
  const { checkpointId } = fieldsOf(result);
  assert.ok(checkpointId, `no checkpointId in: ${result.text}`);
  return checkpointId;
}

/** The files in which the gateway keeps its copies. */
export function copiesIn(home) {
  const folder = home.path(".deskhand/contents");
  return fs.existsSync(folder) ? filesBelow(folder) : [];
}

/** Calls that change `project`, and their undoing. `connection()` gives the tools of the moment. */
export function undoer(home, connection) {
  const { project } = home;
  const tools = () => approving(home, connection());
  const call = (name, args, options) => tools().call(name, args, options);
  const shell = (options) => new Shell(tools(), project, options);
  const argumentsOf = (result, more) => ({ checkpointId: checkpointOf(result), ...more });
  return {
    call,
    shell,
    /** A command that must exit with 0. */
    async bash(command, args, options) {
      const result = await shell(options).attempt(command, args);
      assert.equal(result.meta?.exitCode, 0, `${command}: ${result.text}`);
      return result;
    },
    write: (name, content, options) =>
      call("write", { path: project.path(name), content, overwrite: true }, options),
    undo: (result, more, options) => call("undo", argumentsOf(result, more), options),
    /** An undo that must fail and change nothing. Resolves to `{code, message}`. */
    async refuse(result, more) {
      const before = treeOf(project);
      const error = await tools().failure("undo", argumentsOf(result, more));
      assertTree(project, before, "after a refused undo, the tree");
      return error;
    },
    list: (args) => call("checkpoint_list", args),
    assertChanged(result, names) {
      const paths = names.map((name) => project.path(name));
      assert.deepEqual(fieldsOf(result).changed?.toSorted(), paths.sort(), result.text);
    },
  };
}

/** A gateway whose project has `files`, with an `undoer`. The options are those of `Home`. */
export async function startUndo(t, files, options) {
  const { home, project, gateway } = await startGateway(t, { files, ...options });
  return { home, project, gateway, ...undoer(home, () => gateway.tools) };
}
