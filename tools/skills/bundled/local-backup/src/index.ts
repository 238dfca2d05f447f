import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { defineSkill, z } from "@localant/skill-sdk";

const outDir = z.string().optional();

export default defineSkill({
  name: "local-backup",
  tools: {
    local_backup_create: {
      inputSchema: z.object({ dir: z.string(), outDir }),
      handler({ dir, outDir: given }, { workspaceDir }) {
        const source = fs.realpathSync(dir);
        fs.mkdirSync(given ?? workspaceDir, { recursive: true });
        const folder = fs.realpathSync(given ?? workspaceDir);
        if (`${folder}/`.startsWith(`${source}/`)) throw new Error("outDir must not lie in dir.");
        const archive = path.join(
          folder,
          `${path.basename(source)}-${new Date().toISOString().replace(/[:.]/g, "-")}.tar.gz`,
        );
        // Half an archive must not pass for a backup.
        const draft = `${archive}.part`;
        try {
          execFileSync("tar", [
            "-czf",
            draft,
            "-C",
            path.dirname(source),
            `./${path.basename(source)}`,
          ]);
          fs.renameSync(draft, archive);
        } finally {
          fs.rmSync(draft, { force: true });
        }
        return { archive, bytes: fs.statSync(archive).size };
      },
    },
    local_backup_list: {
      inputSchema: z.object({ outDir }),
      handler({ outDir: given }, { workspaceDir }) {
        const folder = given ?? workspaceDir;
        const archives = fs
          .readdirSync(folder)
          .filter((name) => name.endsWith(".tar.gz"))
          .map((name) => {
            const { size, mtime } = fs.statSync(path.join(folder, name));
            return { archive: path.join(folder, name), bytes: size, madeAt: mtime.toISOString() };
          });
        return { archives: archives.sort((a, b) => b.madeAt.localeCompare(a.madeAt)) };
      },
    },
  },
});
