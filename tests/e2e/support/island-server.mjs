// Serves its working folder, `/go?to=URL` and `/endless`, until its input ends.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";

function answer(request, response) {
  fs.appendFileSync("visits", `${request.socket.localAddress}\n`);
  const { pathname, searchParams } = new URL(request.url, "http://island.test");
  if (pathname === "/go")
    return response.writeHead(302, { location: searchParams.get("to") }).end();
  if (pathname === "/endless") {
    const pour = () => response.write(Buffer.alloc(1 << 20));
    return response.on("drain", pour) && pour();
  }
  if (!fs.existsSync(`.${pathname}`)) return response.writeHead(404).end();
  response.end(fs.readFileSync(`.${pathname}`));
}

const credentials = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
await once(http.createServer(answer).listen(80, "0.0.0.0"), "listening");
await once(https.createServer(credentials, answer).listen(443, "0.0.0.0"), "listening");
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
