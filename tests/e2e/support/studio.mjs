// Video Studio, with stand-ins for VOICEVOX and for an upload page.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { Site } from "./browser.mjs";
import { startGateway } from "./gateway.mjs";
import { approving } from "./owner.mjs";
import { ffmpeg } from "./pictures.mjs";
import { until } from "./test.mjs";

/** Every address that the studio may use leads to `site`, which has nothing until it is added. */
export async function startStudio(t) {
  const site = await Site.start(t);
  const platforms = ["youtube", "tiktok", "instagram"];
  const videoStudio = {
    workspaceDir: "~/my: 'videos'",
    voicevoxEndpoint: site.origin,
    uploadUrls: Object.fromEntries(platforms.map((name) => [name, `${site.origin}/${name}`])),
  };
  const config = { tools: { features: { videoStudio: true } }, videoStudio };
  const started = await startGateway(t, { config });
  const owned = approving(started.home, started.tools);
  const projectId = "clip";
  const call = (tool, args) => owned.call(`video_studio_${tool}`, { projectId, ...args });
  return {
    ...started,
    site,
    call,
    folder: started.home.folder(`my: 'videos'/${projectId}`),
    refuse: (tool, args) => owned.failure(`video_studio_${tool}`, { projectId, ...args }),
    /** Resolves to the review of the video, once it is there. */
    async render(args) {
      const { meta, text: output } = await call("render", args);
      assert.ok(meta.status === "running" || meta.exitCode === 0, output);
      return until("the video is rendered", async () => {
        const review = await owned.attempt("video_studio_review", { projectId, ...args });
        return review.data.error?.code !== "NOT_READY" && review;
      });
    },
  };
}

/** Makes `site` a VOICEVOX that answers with a tone. Returns what it has been asked to say. */
export function addVoicevox(home, site) {
  const said = [];
  const wave = ffmpeg(home, "-f", "lavfi", "-i", "sine=d=2:r=24000", "-f", "wav");
  const posted = (answer) => async (response, request) => {
    const query = new URL(request.url, site.origin).searchParams;
    if (request.method !== "POST" || !query.has("speaker")) return response.writeHead(422).end();
    response.end(answer(query, await text(request)));
  };
  const plan = (query) => JSON.stringify({ accent_phrases: [], kana: query.get("text") });
  const speak = (query, body) => {
    said.push(`${query.get("speaker")} ${JSON.parse(body).kana}`);
    return wave;
  };
  site.add((response) => response.end('"0.0.0"'), "/version");
  site.add(posted(plan), "/audio_query");
  site.add(posted(speak), "/synthesis");
  return said;
}

/** The pixels of a part of the frame at `second`, as `[red, green, blue]`. */
export function pixelsOf(home, video, second, crop) {
  const frame = ["-ss", String(second), "-i", video, "-vf", `crop=${crop}`, "-frames:v", "1"];
  const bytes = ffmpeg(home, ...frame, "-pix_fmt", "rgb24", "-f", "rawvideo");
  return Array.from({ length: bytes.length / 3 }, (_, at) => bytes.subarray(at * 3, at * 3 + 3));
}

export function isAudible(home, video, second) {
  const bytes = ffmpeg(home, "-ss", String(second), "-i", video, "-t", "1", "-f", "s8");
  return new Int8Array(bytes).some((sample) => sample > 5);
}
