import fs from "node:fs";
import path from "node:path";
import { defineSkill, z } from "@localant/skill-sdk";

const TYPES = {
  Images: "png jpg jpeg gif webp svg heic bmp tiff",
  Documents: "pdf doc docx odt txt md rtf xls xlsx ods csv ppt pptx epub",
  Audio: "mp3 wav flac m4a ogg opus",
  Video: "mp4 mov mkv webm avi",
  Archives: "zip tar gz tgz bz2 xz zst 7z rar deb iso",
};

const inputSchema = z.object({ dir: z.string(), by: z.enum(["type", "date"]).default("type") });
type Input = z.infer<typeof inputSchema>;

function folderFor(file: string, by: Input["by"]): string {
  if (by === "date") {
    const changed = fs.statSync(file).mtime;
    return `${changed.getFullYear()}-${String(changed.getMonth() + 1).padStart(2, "0")}`;
  }
  const ending = path.extname(file).slice(1).toLowerCase();
  return (
    Object.entries(TYPES).find(([, endings]) => endings.split(" ").includes(ending))?.[0] ?? "Other"
  );
}

function plan({ dir, by }: Input): { from: string; to: string }[] {
  const files = fs
    .readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith("."));
  const taken = new Set<string>();
  return files.map(({ name: from }) => {
    const folder = folderFor(path.join(dir, from), by);
    if (files.some(({ name }) => name === folder))
      throw new Error(`The file "${folder}" is in the way of a folder. Rename it first.`);
    const { name, ext } = path.parse(from);
    let to = path.join(folder, from);
    for (
      let number = 2;
      taken.has(to) || fs.lstatSync(path.join(dir, to), { throwIfNoEntry: false });
      number++
    )
      to = path.join(folder, `${name} (${number})${ext}`);
    taken.add(to);
    return { from, to };
  });
}

export default defineSkill({
  name: "file-organizer",
  tools: {
    file_organizer_plan: { inputSchema, handler: (input) => ({ moves: plan(input) }) },
    file_organizer_apply: {
      inputSchema,
      handler(input) {
        const moves = plan(input);
        for (const { from, to } of moves) {
          fs.mkdirSync(path.dirname(path.join(input.dir, to)), { recursive: true });
          fs.renameSync(path.join(input.dir, from), path.join(input.dir, to));
        }
        return { moves };
      },
    },
  },
});
