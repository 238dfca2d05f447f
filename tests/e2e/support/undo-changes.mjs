// Random changes to a tree, made by the file tools, by a command, or by its owner.
import fs from "node:fs";
import { dirname } from "node:path";
import { envelope } from "./patching.mjs";
import { numbered } from "./results.mjs";
import { treeOf } from "./undo.mjs";

// Few names, so that each is used again for another kind of entry. "a b", "a-b" and "a.txt" sort
// between the folder "a" and its entries.
const NAMES = [
  "a",
  "b",
  "a b",
  "a-b",
  "a.txt",
  ".dot",
  "-n",
  "設計",
  "é",
  "it's",
  "*[x]",
  "x\\y",
  "l\nf",
];
const FILE_MODES = [0o644, 0o600, 0o755, 0o640, 0o711];
const FOLDER_MODES = [0o755, 0o700, 0o775, 0o750];

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export class Changes {
  #random;
  #project;

  constructor(random, project) {
    this.#random = random;
    this.#project = project;
  }

  /** Changes the tree as its owner. Returns what was done. */
  fromOutside() {
    const { command, apply } = this.#change();
    apply();
    return command;
  }

  /** `[tool, arguments]` of a command that makes a few changes. It may fail part of the way. */
  command() {
    const commands = numbered(1 + this.#random.below(3), () => this.#change().command);
    return ["bash", { cwd: this.#project.root, command: commands.join("; ") }];
  }

  /** `[tool, arguments]` of a file tool's call, which may be one that is refused. */
  fileTool() {
    const path = (name) => name && this.#project.path(name);
    const [file, entry] = [path(this.#existing("file")), path(this.#existing(""))];
    const [fresh, overwrite] = [path(this.#fresh()), true];
    const to = (this.#random.oneIn(3) && path(this.#existing("file", "link"))) || fresh;
    const text = this.#textFile();
    const edit = { path: path(text), oldString: "line", newString: `line ${this.#word()}` };
    const choices = [
      ["write", { path: to, content: this.#text(), overwrite }],
      ["create_directory", { path: fresh }],
      ["apply_patch", { cwd: this.#project.root, patch: this.#patch(text) }],
      text && ["edit", { ...edit, replaceAll: true }],
      entry && ["move_file", { from: entry, to, overwrite }],
      file && ["copy_file", { from: file, to, overwrite }],
      entry && ["delete_file", { path: entry, recursive: true }],
    ];
    return this.#random.pick(choices.filter(Boolean));
  }

  #patch(text) {
    const body = [`*** Add File: ${this.#word()}/${this.#word()}`, "+line added"];
    if (!text || text.includes("\n")) return envelope(...body);
    if (this.#random.oneIn(3)) return envelope(...body, `*** Delete File: ${text}`);
    const move = this.#random.oneIn(2) ? [`*** Move to: ${this.#word()}`] : [];
    const first = this.#project.text(text).split("\n")[0];
    return envelope(...body, `*** Update File: ${text}`, ...move, `-${first}`, "+line patched");
  }

  /** One change, as a shell `command` and as a function that makes it. */
  #change() {
    const random = this.#random;
    const at = (name) => this.#project.path(name);
    const word = (name) => quote(`./${name}`);
    const [file, folder, entry] = ["file", "folder", ""].map((kind) => this.#existing(kind));
    const fresh = this.#fresh();
    const step = (command, apply) => ({ command, apply });
    const steps = (...all) =>
      step(all.map(({ command }) => command).join(" && "), () => {
        for (const { apply } of all) apply();
      });
    const put = (name, bytes = this.#bytes()) =>
      step(`printf %s '${bytes.toString("base64")}' | base64 -d > ${word(name)}`, () =>
        fs.writeFileSync(at(name), bytes),
      );
    const makeFolder = (name) =>
      step(`mkdir -p ${word(name)}`, () => fs.mkdirSync(at(name), { recursive: true }));
    const remove = (name) =>
      step(`rm -r ${word(name)}`, () => fs.rmSync(at(name), { recursive: true }));
    // No target has "..", so that no link leads out of the project.
    const link = (name, target = random.pick(NAMES)) =>
      step(`ln -sT -- ${quote(target)} ${word(name)}`, () => fs.symlinkSync(target, at(name)));
    const chmod = (name, mode) =>
      step(`chmod ${mode.toString(8)} ${word(name)}`, () => fs.chmodSync(at(name), mode));
    const rename = (from, to) =>
      step(`mv -T ${word(from)} ${word(to)}`, () => fs.renameSync(at(from), at(to)));
    const parent = makeFolder(dirname(fresh));
    const canMove = entry && !fresh.startsWith(`${entry}/`);
    const choices = [
      steps(parent, put(fresh)),
      steps(parent, put(fresh)),
      steps(parent, link(fresh)),
      makeFolder(fresh),
      file && put(file),
      file && put(file, Buffer.alloc(fs.statSync(at(file)).size, this.#word())),
      file && chmod(file, random.pick(FILE_MODES)),
      file && steps(remove(file), makeFolder(file), put(`${file}/a`)),
      folder && chmod(folder, random.pick(FOLDER_MODES)),
      folder && steps(remove(folder), put(folder)),
      entry && remove(entry),
      entry && steps(remove(entry), link(entry)),
      canMove && steps(parent, rename(entry, fresh)),
      canMove && steps(parent, rename(entry, fresh), makeFolder(entry), put(`${entry}/b`)),
    ];
    return random.pick(choices.filter(Boolean));
  }

  #pickEntry(matches) {
    const entries = Object.entries(treeOf(this.#project)).filter(([, entry]) => matches(entry));
    const names = entries.map(([name]) => name).sort();
    return names.length > 0 ? this.#random.pick(names) : undefined;
  }

  #existing(...kinds) {
    return this.#pickEntry((entry) => kinds.some((kind) => entry.startsWith(kind)));
  }

  #textFile() {
    return this.#pickEntry((entry) => /^file \d+ line /.test(entry));
  }

  /** A name that is free, as its parent may be too. */
  #fresh() {
    const tree = treeOf(this.#project);
    for (;;) {
      const folder = this.#random.oneIn(2) && this.#existing("folder");
      const name = `${folder ? `${folder}/` : ""}${this.#random.pick(NAMES)}`;
      if (name in tree) continue;
      return this.#random.oneIn(3) ? `${name}/${this.#random.pick(NAMES)}` : name;
    }
  }

  #word() {
    return `w${this.#random.below(10_000)}`;
  }

  #text() {
    return `line ${this.#word()}${this.#random.pick(["\n", "\r\n", "", "\nmore\n"])}`;
  }

  #bytes() {
    if (!this.#random.oneIn(3)) return Buffer.from(this.#text());
    return Buffer.from(this.#random.some(12, () => this.#random.pick([0, 10, 128, 255])));
  }
}
