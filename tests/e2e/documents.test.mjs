// read gives the text of PDF, DOCX and XLSX files, through the converters that are installed.
import assert from "node:assert/strict";
import { docx, pdf, xlsx } from "./support/documents.mjs";
import { startGateway } from "./support/gateway.mjs";
import { assertAllContained, CANARY, leaks, startGuarded } from "./support/guarded.mjs";
import { configure, lacks } from "./support/owner.mjs";
import { assertBounded, assertError, linesOf, notesOf, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const KINDS = {
  pdf: {
    converter: "pdftotext",
    of: (lines) => pdf(lines.map((line) => [line])),
    sample: pdf([["Café report", "Second line"], ["Next page"]]),
    expected: /^1\t\s*Café report\n2\t\s*Second line\n.*Next page/s,
  },
  docx: {
    converter: "docx2txt",
    of: docx,
    sample: docx(["設計 &amp; café", "Second paragraph"]),
    expected: /^1\t設計 & café\n.*\d\tSecond paragraph/s,
  },
  xlsx: {
    converter: "xlsx2csv",
    of: (lines) => xlsx({ Sheet: lines.map((line) => [line]) }),
    sample: xlsx({ Prices: [["茶", 4.5]], Stock: [["cups", 12]] }),
    expected: /Prices.*\d\t茶\W4\.5\n.*Stock.*\d\tcups\W12/s,
  },
};

for (const [kind, { converter, of, sample, expected }] of Object.entries(KINDS)) {
  const path = `project/a.${kind}`;

  /** A test that needs the converter, on a gateway whose project has `content` at `path`. */
  const testWith = (name, content, body) =>
    test(name, async (t) => {
      const started = await startGateway(t, { homeFiles: { [path]: content } });
      if (!lacks(t, started.home, converter)) await body(started);
    });

  testWith(`a ${kind} file reads as numbered text`, sample, async ({ project, tools }) => {
    const odd = `-o $(touch x) '設計'.${kind.toUpperCase()}`;
    project.write({ [odd]: sample });
    const before = project.snapshot();
    for (const name of [path, `project/${odd}`]) {
      assert.match((await tools.call("read", { path: name })).text, expected);
    }
    assert.deepEqual(project.snapshot(), before);
  });

  const long = numbered(1500, (n) => `Entry ${n} ${"word ".repeat(12)}end`);
  testWith(`a long ${kind} file comes in pages`, of(long), async ({ tools }) => {
    const first = await tools.call("read", { path });
    assertBounded(first);
    assert.match(notesOf(first), /offset/);
    const [, line] = /^(\d+)\t.*Entry 700 /m.exec(first.text);
    const one = await tools.call("read", { path, offset: Number(line), limit: 1 });
    assert.match(linesOf(one).join("\n"), new RegExp(`^${line}\t.*Entry 700 .*end$`));
    assert.match((await tools.call("read", { path, offset: -5 })).text, /Entry 1500 /);
  });

  testWith(`a damaged ${kind} file is an error`, sample.subarray(0, 60), async (started) => {
    await started.tools.failure("read", { path });
    started.home.write({ [path]: sample });
    assert.match((await started.tools.call("read", { path })).text, expected);
  });

  test(`without ${converter}, the error names it`, async (t) => {
    const { home, tools } = await startGateway(t, { homeFiles: { [path]: sample } });
    await configure(home, { "shell.path": home.folder("empty").root });
    assert.match((await tools.failure("read", { path })).message, new RegExp(converter));
  });
}

test("a document is not edited as if it were its text", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.docx": KINDS.docx.sample } });
  await tools.failure("edit", { path: "project/a.docx", oldString: "Second", newString: "2nd" });
  assert.deepEqual(project.bytes("a.docx"), KINDS.docx.sample);
});

test("a hidden document is not converted", async (t) => {
  const path = ".config/private/a.pdf";
  const { project, tools } = await startGuarded(t, { homeFiles: { [path]: pdf([[CANARY]]) } });
  project.link({ "link.pdf": `../${path}` });
  for (const name of [path, "project/link.pdf"]) {
    assertError(await tools.failure("read", { path: name }), "PATH_DENIED");
  }
});

test("a converter is confined", async (t) => {
  const guarded = await startGuarded(t, { files: { "a.pdf": KINDS.pdf.sample } });
  const { home } = guarded;
  home.writeScripts({ "project/bin/pdftotext": `cat '${home.path("diary.txt")}'; echo done` });
  await configure(home, { "shell.path": `${home.path("project/bin")}:${home.env.PATH}` });
  await assertAllContained(guarded, {
    pdftotext: async ({ tools }) => leaks(await tools.call("read", { path: "project/a.pdf" })),
  });
});
