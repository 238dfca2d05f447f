// Qiita's API v2 for items, as its documentation describes it.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { defer } from "./test.mjs";

export const TOKEN = "dummy-token-for-the-stand-in";

const failure = (status, type, message) => [status, { message, type }];

export class Qiita {
  items = [];
  /** The requests that this hour still allows. */
  remaining = 1000;

  static async start(t) {
    const qiita = new Qiita();
    const server = http.createServer(async (request, response) => {
      const [status, body] = qiita.#answer(request, await text(request));
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    });
    defer(t, () => {
      server.close();
      server.closeAllConnections();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    qiita.host = `127.0.0.1:${server.address().port}`;
    return qiita;
  }

  #answer({ method, url, headers }, sent) {
    if (headers.authorization !== `Bearer ${TOKEN}`)
      return failure(401, "unauthorized", "Unauthorized");
    if (this.remaining-- <= 0) return failure(429, "rate_limit_exceeded", "Rate limit exceeded");
    const { pathname, searchParams } = new URL(url, `http://${this.host}`);
    if (method === "GET" && pathname === "/api/v2/authenticated_user/items") {
      const [page, size] = ["page", "per_page"].map((name) => Number(searchParams.get(name)));
      return [200, this.items.slice((page - 1) * size, page * size)];
    }
    const isNew = method === "POST" && pathname === "/api/v2/items";
    const old = this.items.find(({ id }) => pathname === `/api/v2/items/${id}`);
    if (!isNew && !old) return failure(404, "not_found", "Not found");
    if (method === "GET") return [200, old];
    if (headers["content-type"] !== "application/json" || (old && method !== "PATCH"))
      return failure(400, "bad_request", "Bad request");
    // An item that does not say that it is private is public at once.
    const { title, body, tags = [], private: isPrivate = false } = JSON.parse(sent);
    const areTags = tags.every(({ name, versions }) => name && Array.isArray(versions));
    if (!title || !body || !areTags || tags.length < 1 || tags.length > 5)
      return failure(400, "bad_request", "Bad request");
    const fields = { title, body, tags, private: isPrivate };
    if (old) return [200, Object.assign(old, fields)];
    const id = randomBytes(10).toString("hex");
    this.items.unshift({ id, url: `http://${this.host}/items/${id}`, ...fields });
    return [201, this.items[0]];
  }
}
