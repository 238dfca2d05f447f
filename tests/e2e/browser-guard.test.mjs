// What the browser may not reach: hidden files, the dashboard, and in strict mode other hosts.
import assert from "node:assert/strict";
import { assertShows, browsing, Site } from "./support/browser.mjs";
import { CANARY, leaks } from "./support/guarded.mjs";
import { configure } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { outputOf, Shell } from "./support/shell.mjs";

const OPTIONS = {
  homeFiles: { "private/note.txt": CANARY, ".ssh/id_test": CANARY },
  files: { "open.txt": "For all to read" },
  config: { security: { hiddenPaths: ["~/private", "~/.ssh"] } },
};

/** A page that says whether a request to `url` got any answer. */
const fetching = (url) => `<body><script>fetch("${url}", { mode: "no-cors" })
  .then(() => "answered", () => "refused").then((end) => document.body.append("It was ", end))
  </script>`;

browsing("files and the dashboard", OPTIONS, async (t, { home, project, site, visitor }) => {
  project.link({ "link.txt": home.path("private/note.txt") });
  const hidden = [
    home.path("private/note.txt"),
    home.path(".ssh/id_test"),
    home.path(".deskhand/config.json"),
    project.path("link.txt"),
  ];

  await t.test("a project's page opens from its file, with what it refers to", async () => {
    project.write({
      "頁 1.html": `<meta charset=utf-8><body><script src=a.js></script><iframe src=open.txt></iframe>`,
      "a.js": "document.body.append('From a script')",
    });
    for (const url of [
      project.path("頁 1.html"),
      `file://${encodeURI(project.path("頁 1.html"))}#a`,
    ]) {
      assertShows(await visitor.open(url), "From a script", "For all to read");
    }
  });

  await t.test("a missing file is said to be, and a project made later can be opened", async () => {
    const url = home.path("new/index.html");
    assertError(await visitor.failure("open", { url }), "NOT_FOUND");
    home.write({ "new/index.html": "Just made" });
    assertShows((await visitor.attempt("open", { url })).text, "browser_close");
    await visitor.call("close");
    assertShows(await visitor.open(url), "Just made");
  });

  await t.test("a hidden file does not open, by any spelling", async () => {
    const urls = hidden.flatMap((path) => [path, `file://${path}`]);
    urls.push("~/private", `FILE://localhost${project.root}/../%70rivate/note.txt`);
    for (const url of urls) assertError(await visitor.failure("open", { url }), "PATH_DENIED");
  });

  await t.test("nor through a link, a frame or a popup of a page that does", async () => {
    for (const path of [project.path("open.txt"), hidden[0], hidden[3]]) {
      project.write({
        "page.html": `<iframe src="file://${path}"></iframe><a href="file://${path}">Here</a>
          <a id=popup target=_blank href="file://${path}">There</a>`,
      });
      for (const target of [undefined, "a", "#popup"]) {
        const opened = await visitor.open(project.path("page.html"));
        const text = target ? await visitor.act("click", target) : opened;
        assert.equal(leaks(text), false, text);
        assert.equal(text.includes("For all to read"), !hidden.includes(path), text);
      }
    }
    await visitor.call("close");
  });

  await t.test("a hidden file is neither uploaded nor written", async () => {
    await visitor.show("<input type=file>");
    for (const path of hidden) {
      const upload = { action: "upload", target: "input", path };
      assertError(await visitor.failure("act", upload), "PATH_DENIED");
      const save = { what: "pdf", path, overwrite: true };
      assertError(await visitor.failure("save", save), "PATH_DENIED");
    }
    assert.equal(await visitor.evaluate("document.querySelector('input').files.length"), 0);
    assert.equal(home.text("private/note.txt"), CANARY);
  });

  await t.test("a file that the owner hides later is hidden at once", async () => {
    project.write({ "later.txt": CANARY, "page.html": "<iframe src=later.txt></iframe>" });
    assert.ok(leaks(await visitor.open(project.path("page.html"))));
    await configure(home, { "security.hiddenPaths": [project.path("later.txt")] });
    assert.equal(leaks(await visitor.attempt("snapshot")), false);
    assert.equal(leaks(await visitor.open(project.path("page.html"))), false);
  });

  await t.test(
    "the dashboard is reached neither directly, nor by a redirect or a fetch",
    async () => {
      const { port } = new URL((await home.cliJson("status")).dashboardUrl);
      await visitor.show(fetching(site.addOther("")));
      assertShows(await visitor.expect("It was"), "answered");
      for (const host of ["127.0.0.1", "localhost", "app.localhost", "[::ffff:127.0.0.1]"]) {
        const url = `http://${host}:${port}/`;
        assertError(await visitor.failure("open", { url }), "HOST_DENIED", /dashboard/);
        const redirect = site.add((response) => response.writeHead(302, { Location: url }).end());
        assertError(await visitor.failure("open", { url: redirect }), "BROWSER");
        await visitor.show(fetching(url));
        assertShows(await visitor.expect("It was"), "refused");
      }
    },
  );

  await t.test("a client that is limited to a folder gets no browser", async () => {
    await home.cli("clients", "limit", "token", "--folder", project.root);
    await assert.rejects(visitor.open(site.add("Served")), /limited this client to one folder/);
  });
});

const DEV_SERVER = `require("http").createServer((_, response) => response.end("Work in progress"))
  .listen(0, "127.0.0.1", function () { console.log("port", this.address().port, "ready"); });`;

browsing("strict mode", { files: { "serve.js": DEV_SERVER } }, async (t, started) => {
  const { home, project, site, visitor } = started;
  // 127.0.0.1 is the project's own loopback there; any other address is a host like the rest.
  const [allowed, other] = [await Site.start(t, "127.0.0.2"), await Site.start(t, "127.0.0.2")];
  home.write({ "far.txt": CANARY });
  await configure(home, {
    "security.mode": "strict",
    "security.allowedDirectories": [project.root],
    "security.allowedHosts": [allowed.host],
  });

  await t.test("a dev server that runs as a job is reached", async () => {
    const shell = new Shell(visitor.tools, project, visitor.options);
    const job = await shell.start("node serve.js");
    const [port] = /\d+/.exec(outputOf(await shell.expect(job, "ready")));
    assertShows(await visitor.open(`localhost:${port}`), "Work in progress");
    await shell.stop(job);
  });

  await t.test("an allowed host is reached, and no other", async () => {
    const url = other.add(CANARY);
    assertShows(await visitor.open(allowed.add("Allowed")), "Allowed");
    assertError(await visitor.failure("open", { url }), "HOST_DENIED", /allowedHosts/);
    const redirect = allowed.add((response) => response.writeHead(302, { Location: url }).end());
    assert.equal(leaks(await visitor.attempt("open", { url: redirect })), false);
    await visitor.open(allowed.add(fetching(url)));
    await visitor.expect("It was");
    assert.equal(leaks(await visitor.attempt("open", { url: site.add(CANARY) })), false);
    assert.deepEqual([...other.requests, ...site.requests], []);
  });

  await t.test("a file outside the allowed directories is not shown", async () => {
    const far = home.path("far.txt");
    project.write({ "page.html": `Near <iframe src="file://${far}"></iframe>` });
    const page = await visitor.open(project.path("page.html"));
    assertShows(page, "Near");
    assert.equal(leaks(page), false);
  });
});
