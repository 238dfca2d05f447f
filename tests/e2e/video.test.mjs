// Video Studio, with the real FFmpeg, espeak-ng and Chromium.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { Inbox } from "./support/inbox.mjs";
import { approve, asked, configure } from "./support/owner.mjs";
import { picture } from "./support/pictures.mjs";
import { assertError } from "./support/results.mjs";
import { addVoicevox, isAudible, pixelsOf, startStudio } from "./support/studio.mjs";
import { test, until } from "./support/test.mjs";

const SHORT = { title: "Short", aspectRatio: "1:1", script: "Mr. Hi." };
const MIDDLE = "2:2";

const sizeOf = ({ streams: [{ width, height }] }) => `${width}x${height}`;
const colourOf = ([pixel]) => [...pixel].map((level) => Math.round(level / 255)).join("");

/** Ten seconds, with sound and with a caption at each of `seconds`. */
function assertWhole(home, { data, content }, seconds) {
  assert.deepEqual(data.problems, []);
  assert.equal(Number(data.format.duration).toFixed(1), "10.0");
  assert.ok(content.some(({ type }) => type === "image"));
  for (const second of seconds) {
    const below = pixelsOf(home, data.video, second, "iw/2:ih/4:iw/4:ih*0.7");
    const white = below.filter((pixel) => pixel.every((level) => level > 240));
    assert.ok(white.length > 1000, `no caption at ${second} s`);
    assert.ok(isAudible(home, data.video, second), `no sound at ${second} s`);
  }
}

test("ten seconds in English, with a card, a picture, speech and captions", async (t) => {
  const { home, folder, site, tools, call, render } = await startStudio(t);
  home.write({ "my %d photo.jpg": picture(home, "mjpeg", "640x480", "blue") });
  const scenes = [
    { text: "Deskhand makes short videos on your own computer." },
    { text: "Add {a} picture.", title: "Your photos, with a heading", image: "~/my %d photo.jpg" },
  ];
  await call("project", { title: "Videos from a chat", durationSeconds: 10, scenes });
  const review = await render();
  assertWhole(home, review, [1, 6.5]);
  assert.equal(sizeOf(review.data), "1080x1920");
  assert.equal(colourOf(pixelsOf(home, review.data.video, 9, MIDDLE)), "001");
  const captions = folder.text("captions-9x16.srt");
  assert.match(captions, /^1\n00:00:00,000 --> .*\nDeskhand makes/);
  assert.match(captions, /00:00:10,000\nAdd \{a\} picture\.\n\n$/);
  assert.equal(folder.bytes("thumbnail-9x16.jpg").readUInt16BE(), 0xffd8);
  assert.match((await tools.call("video_studio_list")).text, /clip .*2 scenes, rendered/);
  assert.deepEqual(site.requests, ["/version"]);
});

test("ten seconds in Japanese, narrated by VOICEVOX", async (t) => {
  const { home, folder, site, call, render } = await startStudio(t);
  const said = addVoicevox(home, site);
  const sentences = ["自分のパソコンで、字幕つきの短い動画を作ります。", "C++ & 音声も入ります！"];
  const shape = { language: "ja", aspectRatio: "16:9", durationSeconds: 10 };
  await call("project", { title: "チャットから動画を作る", script: sentences.join(""), ...shape });
  const review = await render();
  assertWhole(home, review, [1, 6]);
  assert.equal(sizeOf(review.data), "1920x1080");
  assert.deepEqual(said, [`3 ${sentences[0]}`, `3 ${sentences[1]}`]);
  assert.ok(folder.text("captions-16x9.srt").includes(sentences[1]));
});

test("without VOICEVOX, Japanese needs its reading; a changed project a new render", async (t) => {
  const { home, folder, site, tools, call, refuse, render } = await startStudio(t);
  const project = (reading) => ({ title: "題", language: "ja", scenes: [{ text: "猫", reading }] });
  await call("project", project());
  assert.match((await refuse("render")).message, /kanji.*reading/);
  await call("project", project("ねこ"));
  const { data } = await render({ aspectRatio: "1:1" });
  assert.deepEqual([sizeOf(data), isAudible(home, data.video, 0)], ["1080x1080", true]);
  await call("project", project("いぬ"));
  assertError(await refuse("review", { aspectRatio: "1:1" }), "NOT_READY", /render/);

  // The owner saves the project again while the render looks for VOICEVOX.
  site.add((response) => {
    folder.write({ "project.json": JSON.stringify(project("とり")) });
    response.writeHead(404).end();
  }, "/version");
  const { meta } = await call("render", { aspectRatio: "1:1" });
  await until("the render has ended", async () => {
    const { text } = await tools.call("shell_get_output", { processId: meta.processId });
    return text.includes("100%");
  });
  assertError(await refuse("review", { aspectRatio: "1:1" }), "NOT_READY");
});

test("odd pictures are fitted, and what is no picture is refused", async (t) => {
  const { home, folder, call, refuse, render } = await startStudio(t);
  const pictures = {
    "dot.png": [picture(home, "png", "1x1"), "100"],
    "strip.png": [picture(home, "png", "4001x1", "lime")],
    "misnamed.jpg": [picture(home, "libwebp", "33x77", "blue"), "001"],
    "a.gif": [picture(home, "gif"), "100"],
    // What is see-through must not show the colour that lies under it.
    "clear.png": [picture(home, "png", "30x20", "yellow@0"), "000"],
  };
  const entries = Object.entries(pictures);
  home.write(Object.fromEntries(entries.map(([name, [bytes]]) => [name, bytes])));
  const scenes = entries.map(([name]) => ({ text: "A", image: `~/${name}` }));
  await call("project", { title: "Odd", aspectRatio: "1:1", scenes });
  const { data } = await render();
  for (const [at, [name, [, colour]]] of entries.entries()) {
    const second = (data.format.duration * (at + 0.5)) / entries.length;
    if (colour) assert.equal(colourOf(pixelsOf(home, data.video, second, MIDDLE)), colour, name);
  }

  const before = folder.names();
  home.write({ "list.png": "ffconcat version 1.0\n", ".ssh/a.png": pictures["dot.png"][0] });
  for (const image of ["~/list.png", "~/.ssh/a.png", "~/absent.png"]) {
    const error = await refuse("project", { title: "A", scenes: [{ text: "A", image }] });
    assert.ok(error.message.includes(image.slice(2, 6)), error.message);
  }
  assert.match((await refuse("project", { ...SHORT, projectId: "../up" })).message, /projectId/);
  assert.deepEqual(folder.names(), before);
  folder.write({ "project.json": '// mine\n{"title": "A", "language": "EN",}' });
  assert.match((await call("list", { projectId: undefined })).text, /clip is broken.*language/);
});

const UPLOAD_PAGE = `<input type=file hidden onchange="fetch('/chosen')">
  <div id=title-textarea><div id=textbox contenteditable>the file's name</div></div>
  <div id=description-textarea><div id=textbox contenteditable></div></div>
  <button id=next-button>Next</button>
  <button id=done-button onclick="post()">Done</button>
  <script>
    function post() {
      const words = [...document.querySelectorAll("#textbox")].map((box) => box.innerText);
      const { size } = document.querySelector("input").files[0];
      fetch("/post", { method: "POST", body: JSON.stringify([size, ...words]) });
    }
  </script>`;

test("the upload page is filled in, and submitted only after two confirmations", async (t) => {
  const { home, folder, site, tools, call, refuse, render } = await startStudio(t);
  const posts = new Inbox();
  site.add(UPLOAD_PAGE, "/youtube");
  site.add(async (response, request) => {
    posts.push(JSON.parse(await text(request)));
    response.end();
  }, "/post");
  const platform = "youtube";
  await call("project", { ...SHORT, title: '<猫> "1"', description: "A", hashtags: ["#b c"] });
  assert.equal(JSON.parse(folder.text("project.json")).scenes.length, 1);
  assertError(await refuse("publish", { platform }), "NOT_READY");
  // A project.json that its owner has saved on Windows.
  folder.write({ "project.json": `\uFEFF${folder.text("project.json").replaceAll("\n", "\r\n")}` });
  const { uploads } = (await render()).data;
  assert.deepEqual(uploads.youtube, { title: '‹猫› "1"', description: "A\n\n#bc" });
  assert.equal(uploads.tiktok.description, '<猫> "1"\n\nA\n\n#bc');

  assertError(await refuse("publish", { platform }), "NOT_READY", /browser\.lastingProfile/);
  await configure(home, { "browser.lastingProfile": true });
  assert.match((await call("publish", { platform })).text, /Nothing is posted/);
  const args = { projectId: "clip", platform, submit: true };
  const clicking = { ...args, submit: false, selectors: { next: ["#done-button"] } };
  assert.equal((await asked(tools, "video_studio_publish", clicking)).requirement, "double");
  const request = await asked(tools, "video_studio_publish", args);
  assert.equal(request.requirement, "double");
  assert.ok(!site.requests.includes("/post"));
  await approve(home, request);
  await tools.call("video_studio_publish", args);
  const [size, title, description] = await posts.next(() => true);
  assert.deepEqual([size, title], [folder.bytes("video-1x1.mp4").length, uploads.youtube.title]);
  assert.match(description, /^A\n+#bc$/);
  assert.equal(site.requests.filter((path) => path === "/chosen").length, 1);
});
