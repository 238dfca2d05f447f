// The lsp tools against real language servers, on lines where bytes, characters and UTF-16 differ.
import "./support/loopback-only.mjs";
import assert from "node:assert/strict";
import fs from "node:fs";
import { startWithServers } from "./support/languages.mjs";
import { lacks } from "./support/owner.mjs";
import { lines } from "./support/patching.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

// The folder's name needs escaping in a URI.
const ROOT = "設計 #1";

// Each `library` defines `twice` on line 1, and each `main` calls it on line 2 with the number 21.
const LANGUAGES = {
  clangd: {
    library: ["lib.h", lines("/* 語😀 */ static inline int twice(int n) { return n * 2; }")],
    main: ["main.c", lines('#include "lib.h"', "int run(void) { /* é😀 */ return twice(21); }")],
    marker: { "compile_flags.txt": "-Werror\n" },
    signature: /int.*twice|twice.*int/s,
  },
  "typescript-language-server": {
    library: ["lib.ts", lines("/* 語😀 */ export function twice(n: number) { return n * 2; }")],
    main: [
      "main.ts",
      lines('import * as lib from "./lib";', 'export const run = ["é😀", lib.twice(21)];'),
    ],
    marker: {
      "tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es5"], "types": []}}',
    },
    signature: /twice\(n: number\): number/,
  },
  "pyright-langserver": {
    library: ["lib.py", lines("def twice(n: int) -> int: return n * 2  # 語😀")],
    main: ["main.py", lines("import lib", 'run = ["é😀", lib.twice(21)]')],
    marker: { "pyproject.toml": "" },
    signature: /twice\(n: int\) -> int/,
  },
};

/** Where `word` first is in `text`, counted from 1 in UTF-16 units. */
function placeOf(text, word) {
  const before = text.slice(0, text.indexOf(word)).split("\n");
  return { line: before.length, character: before.at(-1).length + 1 };
}

const places = (items) => items.map(({ line, character }) => ({ line, character }));
const byPath = (a, b) => a.path.localeCompare(b.path);

for (const [program, language] of Object.entries(LANGUAGES)) {
  const [[library, libraryText], [main, mainText]] = [language.library, language.main].map(
    ([name, text]) => [`${ROOT}/${name}`, text],
  );
  const call = { line: 2, symbol: "twice" };

  const testServer = (name, body) =>
    test(`${program}: ${name}`, async (t) => {
      const started = await startWithServers(t, {
        files: { [library]: libraryText, [main]: mainText },
      });
      started.project.folder(ROOT).write(language.marker);
      if (!lacks(t, started.home, program)) await body(started);
    });

  testServer("definitions, references, hover and symbols", async ({ project, lsp }) => {
    const [definition, use] = [library, main].map((name) => {
      const place = placeOf(project.text(name), "twice");
      return {
        path: project.path(name),
        ...place,
        text: project.text(name).split("\n")[place.line - 1],
      };
    });
    for (const position of [call, placeOf(mainText, "twice"), placeOf(mainText, "e(21)")]) {
      assert.deepEqual((await lsp("go_to_definition", main, position)).data.locations, [
        definition,
      ]);
    }
    const { locations } = (await lsp("find_references", main, call)).data;
    assert.deepEqual(locations.sort(byPath), [definition, use]);
    assert.match((await lsp("hover", main, call)).text, language.signature);

    for (const { data } of [
      await lsp("document_symbols", library),
      await lsp("workspace_symbols", main, { query: "twice" }),
    ]) {
      const found = data.symbols.filter(({ name }) => name === "twice");
      const summary = found.map(({ kind, path, line }) => [kind.toLowerCase(), path, line]);
      assert.deepEqual(summary, [["function", definition.path, 1]]);
    }
  });

  testServer("D2: diagnostics follow changes from the shell", async (started) => {
    const { project, tools, problems } = started;
    const shell = new Shell(tools, project);
    assert.deepEqual(await problems(main), []);

    for (const change of ['s/21/"x"/', "1s/^/\\n\\n/"]) {
      await shell.output(`sed -i '${change}' '${main}'`);
      const found = await problems(main);
      assert.deepEqual(places(found), [placeOf(project.text(main), '"x"')]);
      assert.match(found[0].message, /int|number/);
    }
    assert.equal((await problems(main)).length, 1, "asked again without a change");

    project.write({ [main]: mainText });
    assert.deepEqual(await problems(main), []);
  });

  testServer("D2: diagnostics follow a change to another file", async (started) => {
    const { project, problems } = started;
    for (const opened of [false, true]) {
      if (opened) assert.deepEqual(await problems(library), []);
      assert.deepEqual(await problems(main), []);
      project.write({ [library]: libraryText.replace("twice", "other") });
      assert.match((await problems(main))[0]?.message ?? "clean", /twice/, `opened: ${opened}`);
      project.write({ [library]: libraryText });
    }
  });

  testServer("the first answer about a faulty file is not clean", async ({ project, problems }) => {
    project.write({ [main]: mainText.replace("21", "absent") });
    assert.match((await problems(main))[0]?.message ?? "clean", /absent/);
  });

  testServer("a rename changes every file, and only the name", async (started) => {
    const { project, lsp, problems } = started;
    const files = (name) => ({
      [library]: `\ufeff${libraryText.replace("twice", name)}`,
      [main]: mainText.replace("twice", name).replaceAll("\n", "\r\n").trimEnd(),
    });
    project.write(files("twice"));
    fs.chmodSync(project.path(main), 0o750);
    const before = project.snapshot();

    const { data } = await lsp("rename_symbol", main, { ...call, newName: "doubled" });

    assert.deepEqual(project.snapshot(), { ...before, ...files("doubled") });
    assert.deepEqual([...data.changed].sort(), [project.path(library), project.path(main)]);
    assert.equal(project.mode(main), 0o750);
    assert.deepEqual(await problems(main), []);
  });

  for (const [what, original] of Object.entries({ moved: mainText, appeared: "" })) {
    testServer(`a rename reaches a use that ${what} after the server started`, async (started) => {
      const { project, lsp } = started;
      const other = main.replace("main", "other");
      const compile = (file) => ({
        directory: project.path(ROOT),
        file,
        arguments: ["cc", "-c", file],
      });
      const database = JSON.stringify([main, other].map((name) => compile(project.path(name))));
      project.write({ [other]: original, [`${ROOT}/compile_commands.json`]: database });
      await lsp("find_references", main, call);
      project.write({ [other]: `\n\n${mainText}` });

      await lsp("rename_symbol", main, { ...call, newName: "doubled" });

      assert.equal(project.text(other), `\n\n${mainText.replace("twice", "doubled")}`);
    });
  }
}

test("lsp_status lists the built-in servers, and whether each is installed", async (t) => {
  const { tools } = await startWithServers(t);
  const { servers } = (await tools.call("lsp_status")).data;
  const installed = (part) => servers.find(({ name }) => name.includes(part))?.installed;
  for (const name of ["typescript", "pyright"]) assert.equal(installed(name), true, name);
  for (const name of ["clangd", "gopls", "rust-analyzer"]) {
    assert.equal(installed(name), fs.existsSync(`/usr/bin/${name}`), name);
  }
});
