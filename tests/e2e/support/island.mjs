// A network of the test's own, with no way out, in which a public address leads to our server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { DESKHAND } from "./home.mjs";
import { request, Tools } from "./messages.mjs";
import { run } from "./processes.mjs";
import { Stdio } from "./stdio.mjs";
import { defer } from "./test.mjs";

export const PUBLIC = "11.0.0.1";
export const PRIVATE = "10.0.0.1";
export const ATTACHMENTS = "stand-in.oaiusercontent.com";

const SERVER = fileURLToPath(new URL("island-server.mjs", import.meta.url));
const HOSTS = `127.0.0.1 localhost\n${PUBLIC} pictures.test ${ATTACHMENTS}\n${PRIVATE} inner.test\n`;
const CERTIFY = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=island
  -keyout key.pem -out cert.pem -addext subjectAltName=DNS:${ATTACHMENTS},DNS:pictures.test`;
const SETUP = `set -e; PATH=$PATH:/usr/sbin:/sbin
  ip link set lo up; ip address add ${PUBLIC} dev lo; ip address add ${PRIVATE} dev lo
  mount --bind hosts /etc/hosts; exec "$@"`;

/**
 * Moves a `WrappedHome` there. The server has `files`, on ports 80 and 443 of every address.
 * Resolves to `visits()`, the address that each request has arrived at.
 */
export async function enterIsland(t, home, files) {
  const folder = home.outside.folder("island");
  folder.write({ ...files, hosts: HOSTS, visits: "" });
  const options = { env: home.env, cwd: folder.root };
  assert.equal((await run("openssl", CERTIFY.split(/\s+/), options)).code, 0);
  home.env.SSL_CERT_FILE = folder.path("cert.pem");
  const holder = spawn("unshare", ["-rnm", "sh", "-c", SETUP, "sh", process.execPath, SERVER], {
    ...options,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(holder, "close");
  const isReady = await Promise.race([once(holder.stdout, "data"), closed.then(() => false)]);
  assert.ok(isReady, "the network namespace could not be set up");
  const spaces = ["--user", "--mount", "--net", "--preserve-credentials"];
  home.launcher = ["nsenter", `--target=${holder.pid}`, ...spaces, DESKHAND];
  defer(t, async () => {
    await home.attempt(["stop"]);
    home.launcher = [DESKHAND];
    holder.stdin.end();
    await closed;
  });
  return { visits: () => folder.text("visits").split("\n").filter(Boolean) };
}

/** The tools of `deskhand stdio`, or of another command. No port there can be reached from here. */
export async function toolsOverStdio(t, home, command) {
  const stdio = new Stdio(t, home, command);
  await stdio.handshake();
  return new Tools(async (params) => (await stdio.ask(request("tools/call", params))).result);
}
