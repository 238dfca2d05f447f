// Usage: node bundle.mjs NODE_MODULES FILE
// Writes the runtime and the bundled skills as one JSON object of paths and contents.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const [modules, output] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));
const { build } = createRequire(`${modules}/`)("esbuild");

const { outputFiles } = await build({
  entryPoints: ["runner", "hooks", "sdk", "testing"].map((name) =>
    join(here, "runtime", `${name}.ts`),
  ),
  nodePaths: [modules],
  tsconfigRaw: {},
  bundle: true,
  minify: true,
  platform: "node",
  mainFields: ["module", "main"],
  format: "esm",
  outdir: ".",
  outExtension: { ".js": ".mjs" },
  write: false,
});
const files = Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));

async function addFolder(folder) {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await addFolder(path);
    else files[relative(here, path)] = await readFile(path, "utf8");
  }
}
await addFolder(join(here, "bundled"));
await writeFile(output, JSON.stringify(files));
