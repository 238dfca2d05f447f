/** Module hooks that let Node load a skill's TypeScript, and find the SDK. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { LoadHook, ResolveHook } from "node:module";
import { transform } from "sucrase";

const SUPPLIED = new Map([
  ["@localant/skill-sdk", "sdk.mjs"],
  ["zod", "sdk.mjs"],
  ["vitest", "testing.mjs"],
]);

export const resolve: ResolveHook = (specifier, context, next) => {
  const supplied = SUPPLIED.get(specifier);
  if (supplied && !context.parentURL?.includes("/node_modules/"))
    return { url: new URL(supplied, import.meta.url).href, shortCircuit: true };
  if (!specifier.startsWith(".") || !context.parentURL?.endsWith("ts"))
    return next(specifier, context);
  // TypeScript names a module by its output, or with no ending.
  const names = [
    specifier.replace(/\.(m?)js$/, ".$1ts"),
    `${specifier}.ts`,
    `${specifier}/index.ts`,
    `${specifier}.js`,
  ];
  const source = names.find(
    (name) => /\.m?[jt]s$/.test(name) && existsSync(new URL(name, context.parentURL)),
  );
  return next(source ?? specifier, context);
};

export const load: LoadHook = async (url, context, next) => {
  if (!/^file:.*\.(m?ts|json)$/.test(url)) return next(url, context);
  const text = (await readFile(new URL(url), "utf8")).replace(/^\uFEFF/, "");
  const source = url.endsWith(".json")
    ? `export default ${text}`
    : transform(text, { transforms: ["typescript"], disableESTransforms: true, filePath: url })
        .code;
  return { format: "module", source, shortCircuit: true };
};
