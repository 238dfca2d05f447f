// Usage: node build.mjs OUTDIR
import { copyFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

if (process.argv.length !== 3) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}

const sources = fileURLToPath(new URL("src", import.meta.url));
const outdir = resolve(process.argv[2]);

const options = {
  absWorkingDir: sources,
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  logLevel: "warning",
};

async function buildDashboard() {
  await build({
    ...options,
    entryPoints: [
      { in: "main.tsx", out: "app" },
      { in: "styles/index.css", out: "app" },
    ],
  });
  for (const name of ["index.html", "icon.svg"]) {
    await copyFile(join(sources, name), join(outdir, name));
  }
}

// A host takes one whole document. esbuild escapes whatever would close the two inline tags.
async function buildPanel() {
  const entryPoints = ["panel/main.tsx", "panel/panel.css"];
  const { outputFiles } = await build({ ...options, entryPoints, write: false });
  const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
  await writeFile(
    join(outdir, "panel.html"),
    `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Deskhand</title>
<style>${output(".css")}</style></head><body><script type="module">${output(".js")}</script></body></html>
`,
  );
}

await buildDashboard();
await buildPanel();
