// What comes out of a page: its outline, source, logs, pictures, files and scripts' values.
import assert from "node:assert/strict";
import { assertShows, bodyOf, browsing, referenceOf } from "./support/browser.mjs";
import { approve, asked, storeSecret } from "./support/owner.mjs";
import { assertBounded, assertError, numbered } from "./support/results.mjs";
import { checkpointOf } from "./support/undo.mjs";

const OUTLINE_BOUND = 17 * 1024;

const row = (n) => `<tr><td>Order ${n}.<td>open<td><button>Ship ${n}</button>`;
const TABLE = `<table onclick="event.target.closest('tr').cells[1].textContent = 'shipped'">
  ${numbered(5000, row).join("")}</table>`;

function sizeOfPng(bytes) {
  assert.equal(bytes.toString("latin1", 1, 4), "PNG");
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}

browsing("reading pages", {}, async (t, { home, project, site, tools, visitor }) => {
  await t.test("the outline has what a person sees, and nothing else", async () => {
    const page = await visitor.show(`<style>p { color: red }</style><script>"unseen"</script>
      <nav aria-label=Main><a href=/>Home</a></nav><h2>News</h2><p>Some <b>bold</b> words
      <p hidden>unseen<p style="visibility:hidden">unseen<p aria-hidden=true>unseen</p>
      <details><summary>More</summary>unseen</details><p><img alt=Logo><pre>a\nb</pre>
      <button disabled><svg><title>Trash</title></svg></button>
      <p><svg><text>Jan</text><text>Feb</text></svg>`);
    assertShows(
      page,
      'navigation Main:\n [link "Home"]\n## News\nSome bold words\n[button "More"]',
    );
    assertShows(page, '[img "Logo"]\na\nb\n[button "Trash" disabled]', '[svg "Jan Feb"]');
    assert.doesNotMatch(page, /unseen|red/);
  });

  await t.test("a table of 5,000 rows floods neither the opening nor a click", async () => {
    const page = await visitor.show(TABLE);
    assertBounded({ text: page }, OUTLINE_BOUND);
    const found = bodyOf(await visitor.snapshot({ query: "order 4321." }));
    assert.match(found, /^\| Order 4321\. \| open \| \[e\d+ button "Ship 4321"\]$/);
    const clicked = await visitor.act("click", referenceOf(found, "button"));
    assert.equal(bodyOf(clicked), `- ${found}\n+ ${found.replace("open", "shipped")}`);
    assertShows(await visitor.snapshot({ query: "lost" }), "No line");
    for (const format of ["text", "html"]) {
      assertBounded(await visitor.call("snapshot", { format }));
    }
  });

  await t.test("paging gives every line once, and a great change is cut", async () => {
    const lines = numbered(1500, (n) => `行 ${n} の内容です`);
    let page = await visitor.show(`<pre id=p onclick="p.append(p.innerText.replaceAll('行', '列'))"
      >${lines.join("\n")}\n</pre>`);
    const seen = [];
    for (;;) {
      assertBounded({ text: page }, OUTLINE_BOUND);
      seen.push(...page.match(/行.*/g));
      const offset = /offset (\d+)/.exec(page)?.[1];
      if (!offset) break;
      page = await visitor.snapshot({ offset: Number(offset) });
    }
    assert.deepEqual(seen, lines);
    const changed = await visitor.act("click", "pre");
    assertBounded({ text: changed }, OUTLINE_BOUND);
    assertShows(changed, "+ 列 1 の", "browser_snapshot");
  });

  await t.test("text and HTML, of the page or of one element", async () => {
    await visitor.show("<h1>Top</h1><p id=p>A <a href=/x>link</a></p><i hidden>Folded</i>");
    const read = async (format, target) => bodyOf(await visitor.snapshot({ format, target }));
    assert.equal(await read("text"), "Top\n\nA link");
    assert.equal(await read("text", "#p"), "A link");
    assert.equal(await read("html", "i"), '<i hidden="">Folded</i>');
    assert.match(await read("html"), /^<html>.*<h1>Top<\/h1>.*<\/html>$/);
    assert.match(await read("outline", "#p"), /^A \[e\d+ link "link"\]$/);
  });

  await t.test("the console and the network are logged, the newest 200 lines", async () => {
    const api = site.add((response) => response.writeHead(500).end());
    const url = site.add(`<script>for (let n = 0; n < 300; n++) console.log("noise", n);
      console.warn("careful", { depth: 2 }, "\\ud800"); fetch("${api}", { method: "POST" });
      throw new Error("boom")</script>`);
    await visitor.open(url);
    const log = await visitor.snapshot({ format: "console" });
    assertShows(log, "log: noise 299", "warning: careful {depth: 2}", "uncaught: Error: boom");
    assert.doesNotMatch(log, /noise 99\n/);
    const requests = await visitor.snapshot({ format: "network" });
    assertShows(requests, `200 GET ${url}\n`, `500 POST ${api}`);
    const failed = await visitor.snapshot({ format: "network", query: "post" });
    assert.equal(bodyOf(failed), `500 POST ${api}`);
  });

  await t.test("a stored secret that a page shows is redacted", async () => {
    const secret = "dummy-value-of-the-vault";
    await storeSecret(home, "SHOP_KEY", secret);
    const replies = [
      await visitor.show(`<title>${secret}</title><script>console.log("${secret}")</script>
        <p onclick="this.append(' again'); alert('${secret}')">Key ${secret}`),
      await visitor.snapshot({ format: "html" }),
      await visitor.snapshot({ format: "console" }),
      await visitor.evaluate("document.title"),
      await visitor.act("click", "p"),
      (await visitor.failure("act", { action: "click", target: "p" })).message,
      await visitor.act("accept"),
    ];
    for (const reply of replies) assert.ok(!reply.includes(secret), reply);
  });

  await t.test("a screenshot is of the window, the whole page or one element", async () => {
    const html = `<body style="margin:0;height:1500px"><div style="width:120px;height:40px">絵</div>`;
    await visitor.show(html, { width: 400, height: 300 });
    const size = async (args) => {
      const { content } = await visitor.call("screenshot", args);
      const image = content.find(({ type }) => type === "image");
      assert.equal(image.mimeType, "image/png");
      return sizeOfPng(Buffer.from(image.data, "base64"));
    };
    assert.deepEqual(await size(), [400, 300]);
    assert.deepEqual(await size({ fullPage: true }), [400, 1500]);
    assert.deepEqual(await size({ target: "div" }), [120, 40]);
    await visitor.call("save", { what: "screenshot", path: project.path("a.png"), target: "div" });
    assert.deepEqual(sizeOfPng(project.bytes("a.png")), [120, 40]);
  });

  await t.test("a PDF is saved, replaces a file only if asked, and can be undone", async () => {
    project.write({ "page.pdf": "earlier" });
    await visitor.show("<h1>Invoice</h1>");
    const args = { what: "pdf", path: project.path("page.pdf") };
    assert.match((await visitor.failure("save", args)).message, /overwrite/);
    const saved = await visitor.call("save", { ...args, overwrite: true });
    assert.match(project.text("page.pdf"), /^%PDF-[\s\S]*%%EOF\s*$/);
    await visitor.tools.call("undo", { checkpointId: checkpointOf(saved) }, visitor.options);
    assert.equal(project.text("page.pdf"), "earlier");
  });

  await t.test("a download is kept only where it is asked for, and can be undone", async () => {
    const bytes = Buffer.from(numbered(70_000, (n) => n % 256));
    const disposition = `attachment; filename*=UTF-8''${encodeURIComponent("売上.bin")}`;
    const url = site.add((response) =>
      response.setHeader("Content-Disposition", disposition).end(bytes),
    );
    const args = { what: "download", path: project.path("new/sales.bin") };
    await visitor.show(`<a href="${url}">Export</a>`);
    assertError(await visitor.failure("save", args), "NOT_FOUND");
    assertShows(await visitor.act("click", "a"), "売上.bin", "browser_save");
    const saved = await visitor.call("save", args);
    assert.deepEqual(project.bytes("new/sales.bin"), bytes);
    assert.equal(home.has("Downloads"), false);
    await visitor.tools.call("undo", { checkpointId: checkpointOf(saved) }, visitor.options);
    assert.equal(project.has("new/sales.bin"), false);
    assertShows(await visitor.open(url), "売上.bin");
  });

  await t.test("an uploaded file reaches the server, also from a hidden input", async () => {
    project.write({ "履歴書.txt": "my life so far" });
    const echo = site.add((response, request) => request.pipe(response));
    const page = await visitor.show(`<form method=post enctype=multipart/form-data action="${echo}">
      <input type=file name=cv hidden><button>Send</button></form>`);
    const path = project.path("履歴書.txt");
    assertShows(await visitor.act("upload", referenceOf(page, "file"), { path }), '= "履歴書.txt"');
    const wrong = await visitor.failure("act", { action: "upload", target: "button", path });
    assertError(wrong, "INVALID_ARGUMENTS", /file input/);
    assertShows(await visitor.act("click", "button"), 'filename="履歴書.txt"', "my life so far");
  });

  await t.test("a script needs the owner's approval at risk 4, for that page", async () => {
    const args = { script: "document.title = 'Ran'" };
    const ask = () => asked(tools, "browser_evaluate", args, visitor.options);
    await visitor.show("<title>Untouched</title>");
    const request = await ask();
    assert.equal(request.risk, 4);
    await approve(home, request);
    await visitor.show("<title>Another page</title>");
    await approve(home, await ask());
    assertShows(await visitor.snapshot(), "Another page | ");
    assertShows((await tools.call("browser_evaluate", args, visitor.options)).text, '"Ran"');
    assertShows(await visitor.snapshot(), "Ran | ");
  });

  await t.test(
    "a script sees the page's variables, awaits, and reports what it throws",
    async () => {
      await visitor.show("<script>const state = { items: [1, 'two'] }</script>");
      assert.deepEqual(await visitor.evaluate("Promise.resolve(state)"), { items: [1, "two"] });
      for (const value of [1, 2]) {
        assert.equal(await visitor.evaluate(`const mine = await ${value}; mine`), value);
      }
      const thrown = await visitor.failure("evaluate", { script: "missing()" });
      assert.match(thrown.message, /ReferenceError: missing/);
      assertBounded(await visitor.call("evaluate", { script: "'x'.repeat(1e6)" }));
    },
  );
});
