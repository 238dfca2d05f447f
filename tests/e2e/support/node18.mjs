// What the tests and the official MCP packages use of Node 20, as Debian 12 has Node 18.
import { File } from "node:buffer";
import { webcrypto } from "node:crypto";

globalThis.File ??= File;
globalThis.crypto ??= webcrypto;

for (const [name, inPlace] of Object.entries({ toReversed: "reverse", toSorted: "sort" })) {
  if (name in Array.prototype) continue;
  Object.defineProperty(Array.prototype, name, {
    value(...args) {
      return [...this][inPlace](...args);
    },
  });
}
