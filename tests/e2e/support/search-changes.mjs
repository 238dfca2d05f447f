// Random changes to a project, and random queries. Few names and words, so that they collide.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { numbered } from "./results.mjs";
import { overwriteQuietly } from "./search.mjs";

const FOLDERS = ["src", "lib", "out", "deep", ".dot", "a b"];
const FILES = ["a.js", "b.js", "c.ts", "d.log", "e.txt", ".f.js", "設計.md", "out", "lib"];
const RULES = [
  ["*.log", "!d.log", "*.js", "!a.js", "[bc].*", "e.txt", "/e.txt", "!*.ts", "out", "out/", "!out"],
  ["/lib", "!lib/", "deep/", "src/*.js", "**/deep/c.ts", "src/**/b.js", "lib/*", ".dot", "a b/"],
].flat();
const WORDS = ["alpha", "Alpha", "BRAVO", "charlie", "delta_9", "echo(x)", "école", "golf", "id"];
const REGEXES = [
  (a, b) => `${a}|${b}`,
  (a, b) => `${a}.*${b}`,
  (a, b) => `(${a} )?${b}$`,
  (a, b) => `^(${a}|${b}) \\S+`,
  (a) => `${a}\\d{2}`,
  (a) => `${a}|\\d7 `,
  (a) => `(?i)${a}`,
  () => "[a-d]\\d[1-3]$",
];

export class Changer {
  /** What has been done, for the message of a failure. */
  log = [];
  #project;
  #outside;
  #random;
  #recent = "alpha";
  #parked = [];
  #count = 0;

  constructor(home, random) {
    this.#project = home.project;
    this.#outside = home.outside;
    this.#random = random;
  }

  /** Makes one change, unless the names that it draws do not allow it. */
  change(kind = this.#random.pick(Object.keys(this.#changes))) {
    const touched = this.#changes[kind]();
    if (touched) this.log.push(`${kind} ${touched.join(" -> ")}`);
  }

  /** The arguments of `Searcher.grep`; half of them ask for what was last written. */
  query() {
    const random = this.#random;
    const word = () => (random.oneIn(2) ? this.#recent : this.#word());
    const caseInsensitive = random.oneIn(3);
    const include = random.oneIn(6) ? this.pattern() : undefined;
    const text = caseInsensitive ? word().toUpperCase() : word();
    if (!random.oneIn(3)) return [text, { caseInsensitive, include }];
    const [a, b] = [text, word()].map((literal) => literal.replace(/[()]/g, "\\$&"));
    return [random.pick(REGEXES)(a, b), { regex: true, caseInsensitive, include }];
  }

  pattern() {
    return this.#random.pick(["*", "*", "*.js", "*.{ts,log}", "[a-d].*"]);
  }

  #changes = {
    create: () => this.#atNewName(FILES, (path) => fs.writeFileSync(path, this.#text())),
    createFolders: () =>
      this.#atNewName(FOLDERS, (path) => {
        const inner = join(path, this.#random.pick(FOLDERS));
        fs.mkdirSync(inner, { recursive: true });
        for (const name of ["a.js", "d.log"]) fs.writeFileSync(join(inner, name), this.#text());
        fs.writeFileSync(join(path, "c.ts"), this.#text());
      }),
    rewrite: () => this.#atOne(isFile, (path) => fs.writeFileSync(path, this.#text())),
    append: () => this.#atOne(isFile, (path) => fs.appendFileSync(path, this.#text())),
    truncate: () => this.#atOne(isFile, (path) => fs.truncateSync(path)),
    overwriteQuietly: () =>
      this.#atOne(isFile, (path) => {
        const line = fs.readFileSync(path, "utf8").split(/\r?\n/)[0];
        this.#recent = `quiet${this.#count++}`;
        const size = Buffer.byteLength(line);
        overwriteQuietly(path, this.#recent.padEnd(size).slice(0, size));
      }),
    saveByRename: () =>
      this.#atOne(isFile, (path) => {
        fs.writeFileSync(`${path}~`, this.#text());
        fs.renameSync(`${path}~`, path);
      }),
    remove: () => this.#atOne(isAny, (path) => fs.rmSync(path, { recursive: true })),
    recreateFolder: () =>
      this.#atOne(isFolder, (path) => {
        fs.rmSync(path, { recursive: true });
        fs.mkdirSync(path);
        fs.writeFileSync(join(path, "a.js"), this.#text());
      }),
    renameFile: () => this.#rename(isFile, FILES),
    renameFolder: () => this.#rename(isFolder, FOLDERS),
    swapFiles: () => this.#swap(isFile),
    swapFolders: () => this.#swap(isFolder),
    swapAny: () => this.#swap(isAny),
    moveOut: () =>
      this.#atOne(isFolder, (path) => {
        this.#parked.push(this.#outside.path(`parked${this.#count++}`));
        fs.renameSync(path, this.#parked.at(-1));
        fs.writeFileSync(join(this.#parked.at(-1), "e.txt~"), this.#text());
      }),
    moveIn: () =>
      this.#parked.length > 0 &&
      this.#atNewName(FOLDERS, (path) => fs.renameSync(this.#parked.pop(), path)),
    symlink: () => this.#atNewName(FILES, (path) => fs.symlinkSync("..", path)),
    ignore: () => this.#setRules(join(this.#folder(), ".gitignore")),
    ignoreAtTop: () => this.#setRules(".gitignore"),
    exclude: () => this.#project.has(".git") && this.#setRules(".git/info/exclude"),
    unignore: () => this.#atOne(isRules, (path) => fs.rmSync(path)),
    moveRules: () => this.#rename(isRules, [".gitignore"]),
  };

  #word() {
    const word = this.#random.pick(WORDS);
    return this.#random.oneIn(3) ? word : `${word}${this.#random.below(40)}`;
  }

  #text() {
    const ending = this.#random.oneIn(8) ? "\r\n" : "\n";
    const line = () => {
      this.#recent = this.#word();
      return `${this.#word()} ${this.#word()} ${this.#recent}${ending}`;
    };
    // The index of a few bytes is too full to rule anything out.
    return `${numbered(1 + this.#random.below(3), line).join("")}${"-".repeat(79).concat(ending).repeat(20)}`;
  }

  /** The names of all that `test` accepts, in an order that does not depend on the file system. */
  #names(test, folder = ".") {
    return fs
      .readdirSync(this.#project.path(folder), { withFileTypes: true })
      .filter(({ name }) => ![".git", "zz-canary", "package.json"].includes(name))
      .flatMap((entry) => {
        const name = join(folder, entry.name);
        return [
          ...(test(entry) ? [name] : []),
          ...(isFolder(entry) ? this.#names(test, name) : []),
        ];
      })
      .sort();
  }

  #one(test) {
    const names = this.#names(test);
    return names.length > 0 && this.#random.pick(names);
  }

  #folder() {
    return this.#random.pick([".", ".", ...this.#names(isFolder)]);
  }

  #atOne(test, act) {
    const name = this.#one(test);
    if (name) act(this.#project.path(name));
    return name && [name];
  }

  #newName(choices) {
    const name = join(this.#folder(), this.#random.pick(choices));
    return !this.#project.folder(dirname(name)).names().includes(basename(name)) && name;
  }

  #atNewName(choices, act) {
    const name = this.#newName(choices);
    if (name) act(this.#project.path(name));
    return name && [name];
  }

  #rename(test, choices) {
    const [from, to] = [this.#one(test), this.#newName(choices)];
    if (!from || !to || isWithin(to, from)) return false;
    fs.renameSync(this.#project.path(from), this.#project.path(to));
    return [from, to];
  }

  #swap(test) {
    const [a, b] = [this.#one(test), this.#one(test)];
    if (!a || isWithin(a, b) || isWithin(b, a)) return false;
    const [first, second, spare] = [a, b, "spare"].map((name) => this.#project.path(name));
    fs.renameSync(first, spare);
    fs.renameSync(second, first);
    fs.renameSync(spare, second);
    return [a, b];
  }

  #setRules(name) {
    const rules = this.#random.some(3, () => this.#random.pick(RULES));
    this.#project.write({ [name]: rules.map((rule) => `${rule}\n`).join("") });
    return [name, JSON.stringify(rules)];
  }
}

const isRules = (entry) => entry.name === ".gitignore";
const isAny = (entry) => !isRules(entry);
const isFile = (entry) => entry.isFile() && !isRules(entry);
const isFolder = (entry) => entry.isDirectory();
const isWithin = (name, folder) => `${name}/`.startsWith(`${folder}/`);
