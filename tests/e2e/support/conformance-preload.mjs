// Lets the conformance suite, which is written for Node 22, load on Node 18.19 and 20.
// It imports fs.globSync, though only for a command that the tests do not use.
import "./node18.mjs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined;';

export function resolve(specifier, context, next) {
  const isSuite = context.parentURL?.endsWith("/conformance/dist/index.js");
  return next(isSuite && specifier === "fs" ? FS : specifier, context);
}

if (isMainThread) register(import.meta.url);
