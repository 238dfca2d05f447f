// The command line's manners: help, typos, colour, completion and the man page.
import assert from "node:assert/strict";
import { Machine } from "./support/machine.mjs";
import { ownShell } from "./support/owner.mjs";
import { test } from "./support/test.mjs";

const ESCAPE = "\u001b";

/** The commands that a help text lists. */
function commandsIn(help) {
  const lists = help.split("\n\n").filter((part) => !/^(Usage|Flags|Examples)\n/.test(part));
  return lists.flatMap((list) => list.match(/(?<=^ {2})[\w-]+/gm) ?? []);
}

/** The help of `path` and of every command below it, by the command's words. */
async function helpTexts(home, path = []) {
  const help = await home.cli(...path, "--help");
  const all = { [["deskhand", ...path].join(" ")]: help };
  for (const name of commandsIn(help)) Object.assign(all, await helpTexts(home, [...path, name]));
  return all;
}

test("every command has help and a place in the man page, and examples use real flags", async (t) => {
  const home = await Machine.create(t, { config: null });
  const texts = await helpTexts(home);
  assert.ok("deskhand clients approve" in texts && "deskhand import localant" in texts);
  const page = (await home.cli("man")).replaceAll("\\-", "-").replaceAll("\\&", "");
  assert.match(page, /^\.TH DESKHAND 1 .*\n\.SH NAME\ndeskhand - /);
  for (const [path, help] of Object.entries(texts)) {
    assert.ok(help.includes(`\nUsage\n  ${path}`), help);
    if (commandsIn(help).length === 0) assert.ok(page.includes(`\n.SS ${path}`), path);
    for (const example of help.match(/(?<=^ {2}\$ ).*/gm) ?? []) {
      const command = Object.keys(texts).findLast((each) => `${example} `.startsWith(`${each} `));
      assert.ok(command.startsWith(path), `${example} is no example of ${path}`);
      for (const flag of example.match(/(?<= )--(?!help)[\w-]+/g) ?? []) {
        assert.match(texts[command], new RegExp(`^ {2}(-\\w, )?${flag}\\b`, "m"), example);
      }
    }
  }
  for (const path of ["deskhand", "deskhand setup", "deskhand clients", "deskhand tunnel"]) {
    assert.match(texts[path], /\nExamples\n {2}\$ deskhand /);
  }
  assert.equal(await home.cli(), texts.deskhand);
  assert.equal(await home.cli("help", "clients", "limit"), texts["deskhand clients limit"]);
  assert.equal(home.has(".deskhand"), false, "help creates nothing");
});

test("a typo gets a suggestion, and a missing word the place to look", async (t) => {
  const home = await Machine.create(t);
  for (const [args, expected] of [
    [["setpu"], /"setpu".*Did you mean.*setup/],
    [["clients", "aprove", "CODE"], /"aprove".*Did you mean.*approve/],
    [["setup", "--no-tunel"], /"--no-tunel".*Did you mean.*--no-tunnel/],
    [["help", "tunel"], /"tunel".*Did you mean.*tunnel/],
    [["clients", "approve"], /CODE.*deskhand clients approve --help/],
    [["tunnel"], /deskhand tunnel --help/],
    [["completion", "csh"], /bash.*zsh.*fish/],
  ]) {
    assert.match(await home.cliFailure(...args), expected);
  }
  assert.doesNotMatch(await home.cliFailure("xylophone"), /Did you mean/);
});

test("colour and table headings appear only on a terminal", async (t) => {
  const home = await Machine.create(t);
  for (const args of [["--help"], ["doctor"], ["clients", "list"]]) {
    const { stdout, stderr } = await home.attempt(args);
    assert.ok(!(stdout + stderr).includes(ESCAPE), stdout);
    assert.ok((await home.onTerminal(args)).screen.includes(ESCAPE), args.join(" "));
    for (const env of [{ NO_COLOR: "1" }, { TERM: "dumb" }]) {
      const { screen } = await home.onTerminal(args, { env });
      assert.doesNotMatch(screen.replaceAll(ESCAPE, "^"), /\^\[[\d;]*m/);
    }
  }
  assert.doesNotMatch(await home.cli("clients", "list"), /LAST USED/);
  assert.match((await home.onTerminal(["clients", "list"])).screen, /ID +NAME.*LAST USED/);
  const { screen } = await home.onTerminal(["clients", "list", "--json"]);
  assert.equal(JSON.parse(screen)[0].id, "token");
});

test("bash completes commands, subcommands and flags", async (t) => {
  const home = await Machine.create(t);
  home.write({ completion: await home.cli("completion", "bash") });
  const offers = async (line) => {
    const words = line.split(" ");
    const { stdout, stderr } = await ownShell(
      home,
      `. ./completion; COMP_WORDS=(${words.map((word) => `'${word}'`).join(" ")})
      COMP_CWORD=${words.length - 1}; [[ $(complete -p deskhand) =~ -F\\ ([^ ]+) ]]
      "\${BASH_REMATCH[1]}"; echo "\${COMPREPLY[*]}"`,
    );
    assert.equal(stderr, "");
    return stdout.trim();
  };
  assert.equal(await offers("deskhand tu"), "tunnel");
  assert.equal(await offers("/usr/bin/deskhand clients l"), "list limit");
  assert.equal(await offers("deskhand setup --yes --no-t"), "--no-tunnel");
  assert.equal(await offers("deskhand clients limit token --r"), "--read-only");
  assert.match(await offers("deskhand autostart "), /^enable disable status/);
  assert.equal(await offers("deskhand import localant --from ./"), "");
  for (const shell of ["zsh", "fish"]) assert.match(await home.cli("completion", shell), /approve/);
});
