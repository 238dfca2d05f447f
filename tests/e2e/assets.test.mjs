// The asset bridge: every source of a picture, and the checks that they share.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { Site } from "./support/browser.mjs";
import { startGateway } from "./support/gateway.mjs";
import { ATTACHMENTS, enterIsland, PRIVATE, PUBLIC, toolsOverStdio } from "./support/island.mjs";
import { approve, asked, configure, filesBelow } from "./support/owner.mjs";
import { picture } from "./support/pictures.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { checkpointOf } from "./support/undo.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const SAVE = "asset_save_image";
const SIGNATURE = "plain-words-as-a-signature";
const config = { tools: { features: { assetBridge: true } }, assets: { maxAssetBytes: 50_000 } };

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const svg = (inner) =>
  `<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink">${inner}</svg>`;
const fromUrl = (url) => ({ source: { kind: "url", url }, destination: "project/a.png" });
const attached = (url) => ({ download_url: url, file_id: "file-1" });
const via = (url, origin = `http://${PUBLIC}`) => `${origin}/go?to=${encodeURIComponent(url)}`;

function fromBytes(bytes, name, source) {
  const data = Buffer.from(bytes).toString("base64");
  return { source: { kind: "base64", data, ...source }, destination: `project/${name}` };
}

function assertNotKept(home, words) {
  for (const path of filesBelow(home.path(".deskhand"))) {
    assert.ok(!fs.readFileSync(path).includes(words), `${path} holds it`);
  }
}

test("the bridge and Video Studio are off until the owner turns them on", async (t) => {
  const { home, tools } = await startGateway(t, { config: { tools: { profile: "full" } } });
  const args = fromBytes(svg(""), "a.svg");
  await assert.rejects(tools.attempt(SAVE, args), /turned off.*assetBridge/);
  await assert.rejects(tools.attempt("video_studio_review"), /turned off.*videoStudio/);
  await configure(home, { "tools.features.assetBridge": true });
  await tools.call(SAVE, args);
});

test("each kind of picture is saved from base64, whole or not at all", async (t) => {
  const { home, project, tools } = await startGateway(t, { config });
  for (const [codec, name, mimeType] of [
    ["png", "new/a.png", "image/png"],
    ["mjpeg", "a.JPG", "image/jpeg"],
    ["libwebp", "a.webp", "image/webp"],
    ["gif", "a.gif", "image/gif"],
  ]) {
    const bytes = picture(home, codec);
    const cut = await tools.failure(SAVE, fromBytes(bytes.subarray(0, -13), name));
    assertError(cut, "IMAGE_INVALID", /cut short/);
    const { data } = await tools.call(SAVE, fromBytes(bytes, name, { sha256: sha256(bytes) }));
    assert.deepEqual([data.mimeType, data.sha256], [mimeType, sha256(bytes)]);
    assert.deepEqual(project.bytes(name), bytes);
  }
  const png = project.bytes("new/a.png");
  const data = `data:image/png;base64,${png.toString("base64url").replace(/.{60}/g, "$&\r\n")}`;
  await tools.call(SAVE, fromBytes("", "wrapped.png", { data }));
  assert.deepEqual(project.bytes("wrapped.png"), png);
});

test("what fails a check is not saved", async (t) => {
  const { home, project, tools } = await startGateway(t, { config });
  const png = picture(home, "png");
  for (const [args, cause] of [
    [fromBytes("#!/bin/sh\n", "a.png"), /not a PNG/],
    [fromBytes(png, "a.html"), /end in \.png/],
    [fromBytes(png, "a.png", { sha256: sha256("") }), /SHA-256/],
    [fromBytes(png, "a.png", { data: "not base64!" }), /base64/],
    [fromBytes(Buffer.concat([png, Buffer.alloc(50_000)]), "a.png"), /maxAssetBytes/],
    [fromBytes(png, "../.deskhand/a.png"), /\.deskhand/],
    [{ destination: "project/a.png" }, /source/],
  ]) {
    assert.match((await tools.failure(SAVE, args)).message, cause);
  }
  await configure(home, { "assets.allowedMimeTypes": ["image/jpeg"] });
  assertError(
    await tools.failure(SAVE, fromBytes(png, "a.png")),
    "IMAGE_INVALID",
    /allowedMimeTypes/,
  );
  assert.deepEqual(project.names(), []);
});

test("an SVG may draw, but not run or load anything", async (t) => {
  const { project, tools } = await startGateway(t, { config });
  for (const text of [
    svg("<script>1</script>"),
    svg('<s:script xmlns:s="http://www.w3.org/2000/svg">1</s:script>'),
    svg('<g oNLoad="1"/>'),
    svg('<a x:href="java&#115;cript:1"/>'),
    svg('<a href=" &#9;javascript:1"/>'),
    svg('<a><set attributeName="x:href" to="javascript:1"/></a>'),
    svg("<foreignObject/>"),
    svg('<p xmlns="http://www.w3.org/1999/xhtml"/>'),
    svg('<use href="data:image/svg+xml;base64,AAAA"/>'),
    svg('<image href="file:///a.png"/>'),
    svg('<style>@im<![CDATA[port]]> "a.css";</style>'),
    svg('<style>@im<g/>port "a.css";</style>'),
    svg('<g style="fill: u\\72l(a.svg)"/>'),
    svg('<g fill="url(a.svg#b)"/>'),
    `<!DOCTYPE svg [<!ENTITY a "b">]>${svg("&a;")}`,
    `<?xml-stylesheet href="a.xsl"?>${svg("")}`,
    `<html>${svg("")}</html>`,
    svg("<g>"),
    svg(`${"<g>".repeat(5000)}${"</g>".repeat(5000)}`),
    Buffer.from(`\uFEFF${svg("<script/>")}`, "utf16le"),
  ]) {
    const result = await tools.attempt(SAVE, fromBytes(text, "a.svg"));
    assert.equal(result.data.error?.code, "IMAGE_INVALID", String(text).slice(0, 200));
  }
  const drawing = `\uFEFF<?xml version="1.0"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">
    ${svg(`<!-- no <script> here --><style>.a { fill: url("#b") }</style><use x:href="#b"/>
    <text aria-label="f\\(x\\)">onload= &lt;script&gt;</text><image href="data:image/png;base64,AAAA"/>`)}`;
  await tools.call(SAVE, fromBytes(drawing, "a.svg"));
  assert.equal(project.text("a.svg"), drawing);
});

test("a file is replaced only on request, and undo brings it back", async (t) => {
  const { project, tools } = await startGateway(t, { config, files: { "a.svg": "old" } });
  const args = fromBytes(svg(""), "a.svg");
  assertError(await tools.failure(SAVE, args), "ALREADY_EXISTS", /overwrite/);
  const saved = await tools.call(SAVE, { ...args, overwrite: true });
  assert.equal(project.text("a.svg"), svg(""));
  await tools.call("undo", { checkpointId: checkpointOf(saved) });
  assert.deepEqual(project.snapshot(), { "a.svg": "old" });
});

test("the newest download is copied, if it is recent and a picture", async (t) => {
  const { home, project, tools } = await startGateway(t, { config });
  const args = (source) => ({
    source: { kind: "latest_download", ...source },
    destination: "project/a.png",
  });
  assert.match((await tools.failure(SAVE, args())).message, /Downloads/);
  const downloads = home.folder("Downloads");
  const newer = picture(home, "png");
  downloads.write({ "old.png": "", "new.PNG": newer, "a.png.crdownload": "", "notes.txt": "" });
  downloads.link({ "link.png": "../.gitconfig" });
  for (const [name, hours] of Object.entries({ "old.png": 2, "new.PNG": 1 })) {
    fs.utimesSync(downloads.path(name), new Date(), new Date(Date.now() - hours * 3_600_000));
  }
  assertError(await tools.failure(SAVE, args()), "NOT_FOUND", /600 seconds/);
  await tools.call(SAVE, args({ sinceSeconds: 10_000 }));
  assert.deepEqual([project.bytes("a.png"), downloads.bytes("new.PNG")], [newer, newer]);
});

test("a server on this machine is not reached, however it is named", async (t) => {
  const { tools } = await startGateway(t, { config });
  const site = await Site.start(t);
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
    const url = site.origin.replace("127.0.0.1", host);
    assert.match((await tools.failure(SAVE, fromUrl(url))).message, /public/, host);
  }
  const args = { image_file: attached(site.origin), destination: "project/a.png" };
  assertError(await tools.failure(SAVE, args), "HOST_DENIED", /ChatGPT/);
  assert.deepEqual(site.requests, []);
});

test("a URL is fetched only from public addresses, on every hop", async (t) => {
  const home = new WrappedHome(t, { config });
  const png = picture(home, "png");
  const { visits } = await enterIsland(t, home, { "a.png": png });
  const tools = await toolsOverStdio(t, home);
  for (const [url, cause] of [
    ["http://inner.test/a.png", /public/],
    [via("http://inner.test/a.png"), /public/],
    [via(via(`http://${PRIVATE}/a.png`)), /public/],
    [via("//127.0.0.1/a.png"), /public/],
    [via(`file://${home.outside.path("island/a.png")}`), /http/],
    [via(via(via(via("/a.png")))), /3 redirects/],
    [`http://${PUBLIC}/endless`, /50000/],
    [`http://${PUBLIC}/absent?sig=${SIGNATURE}`, /404/],
    [`https://${PUBLIC}/a.png?sig=${SIGNATURE}`, /certificate/i],
  ]) {
    assert.match((await tools.failure(SAVE, fromUrl(url))).message, cause, url);
  }
  assert.deepEqual(home.project.names(), []);
  await tools.call(SAVE, fromUrl(via(via(via(`https://pictures.test/a.png?sig=${SIGNATURE}`)))));
  const image_file = attached(`https://${ATTACHMENTS}/a.png?sig=${SIGNATURE}`);
  await tools.call(SAVE, { image_file, destination: "project/b.png" });
  assert.deepEqual([home.project.bytes("a.png"), home.project.bytes("b.png")], [png, png]);
  assert.deepEqual([...new Set(visits())], [PUBLIC]);
  assertNotKept(home, SIGNATURE);
});

test("in strict mode the host must be allowed, and an approval shows no URL or data", async (t) => {
  const security = { mode: "strict", allowedDirectories: ["~/project"] };
  const home = new WrappedHome(t, { config: { ...config, security } });
  const png = picture(home, "png");
  await enterIsland(t, home, { "a.png": png });
  const tools = await toolsOverStdio(t, home);
  const approved = async (args) => {
    const whole = { ...args, destination: home.project.path("a.png"), overwrite: true };
    await approve(home, await asked(tools, SAVE, whole));
    return tools.attempt(SAVE, whole);
  };
  const args = fromUrl(`http://pictures.test/a.png?sig=${SIGNATURE}`);
  assertError((await approved(args)).data.error, "HOST_DENIED", /allowedHosts/);
  await configure(home, { "security.allowedHosts": ["pictures.test"] });
  assert.equal((await approved(args)).data.sha256, sha256(png));
  assert.equal((await approved(fromBytes(png))).data.sha256, sha256(png));
  assertNotKept(home, SIGNATURE);
  assertNotKept(home, png.toString("base64").slice(0, 24));
  assert.match(JSON.stringify(await home.audit()), /project\/a\.png/);
});

test("import_image saves an attachment in single-workspace mode", async (t) => {
  const home = new WrappedHome(t, { config: null });
  const files = {
    png: picture(home, "png"),
    jpeg: picture(home, "mjpeg"),
    webp: picture(home, "libwebp", "30x20", "red", "-lossless", "1"),
  };
  await enterIsland(t, home, { ...files, svg: svg(""), long: picture(home, "png", "16386x2") });
  const tools = await toolsOverStdio(t, home, ["workspace", "--root", home.project.root]);
  const origin = `https://${ATTACHMENTS}`;
  const args = (name, path, more) => ({ file: attached(`${origin}/${name}`), path, ...more });
  for (const [format, bytes] of Object.entries(files)) {
    const path = `pictures/a.${format}`;
    const { data } = await tools.call("import_image", args(format, path, { expectedSha256: null }));
    const size = { bytes: bytes.length, width: 30, height: 20 };
    assert.deepEqual(data, { path, sha256: sha256(bytes), format, ...size });
  }
  for (const [refused, cause] of [
    [args("png", "pictures/a.png"), /exists/],
    [args("png", "pictures/a.png", { expectedSha256: sha256("") }), /hash/],
    [args("png", "../a.png"), /relative/],
    [args("svg", "a.svg"), /PNG, JPEG or WebP/],
    [args("long", "a.png"), /16384/],
    [{ file: attached(via("https://pictures.test/png", origin)), path: "a.png" }, /ChatGPT/],
  ]) {
    assert.match((await tools.failure("import_image", refused)).message, cause);
  }
  const expectedSha256 = sha256(files.png);
  await tools.call("import_image", args("png", "pictures/a.png", { expectedSha256 }));
  assert.deepEqual([home.project.names(), home.has("a.png")], [["pictures"], false]);
});
