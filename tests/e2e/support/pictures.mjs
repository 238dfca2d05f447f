// Real pictures, made by FFmpeg.
import { execFileSync } from "node:child_process";

/** Runs FFmpeg, and returns what it writes to its standard output. */
export function ffmpeg(home, ...args) {
  return execFileSync("ffmpeg", ["-v", "error", ...args, "-"], { env: home.env, maxBuffer: 1e8 });
}

/** The bytes of a picture in one colour. `codec` is png, mjpeg, libwebp or gif. */
export function picture(home, codec, size = "30x20", colour = "red", ...more) {
  const source = ["-f", "lavfi", "-i", `color=${colour}:s=${size},format=rgba`, "-frames:v", "1"];
  const format = codec === "gif" ? "gif" : "image2pipe";
  return ffmpeg(home, ...source, "-c:v", codec, ...more, "-f", format);
}
