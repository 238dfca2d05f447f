// A stand-in for a code host: real `git http-backend` behind a password, and a little of GitHub's API.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { defer } from "./test.mjs";

export const PASSWORD = "dummy-forge-password";
const BASIC = `Basic ${btoa(`owner:${PASSWORD}`)}`;

const REPOSITORY = {
  id: "R_1",
  name: "project",
  owner: { login: "owner" },
  viewerPermission: "WRITE",
  defaultBranchRef: { name: "main" },
};

/** It also answers as an HTTP proxy would, so that it can be reached as github.localhost. */
export class Forge {
  /** The path of every request. */
  requests = [];
  /** The input of every pull request that was opened. */
  pullRequests = [];
  /** The `Folder` that holds the repositories. */
  store;

  async listen(t) {
    const server = http.createServer(async (request, reply) => {
      const [status, headers, body] = this.#answer(request, await buffer(request));
      reply.writeHead(status, { ...headers, Connection: "close" }).end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    defer(t, () => server.close());
    this.host = `127.0.0.1:${server.address().port}`;
    return this;
  }

  #answer(request, input) {
    const url = new URL(request.url, "http://localhost");
    this.requests.push(url.pathname);
    if (![BASIC, `token ${PASSWORD}`].includes(request.headers.authorization)) {
      return [401, { "WWW-Authenticate": 'Basic realm="forge"' }];
    }
    if (url.pathname !== "/graphql") return this.#git(request, url, input);
    const data = this.#api(JSON.parse(input));
    return [200, { "Content-Type": "application/json" }, JSON.stringify({ data })];
  }

  #git({ method, headers }, url, input) {
    const env = {
      PATH: this.store.env.PATH,
      GIT_PROJECT_ROOT: this.store.root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: headers["git-protocol"],
      REMOTE_USER: "owner",
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
    };
    const { stdout } = spawnSync("git", ["http-backend"], { env, input });
    const end = stdout.indexOf("\r\n\r\n");
    const head = stdout.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...fields } = Object.fromEntries(head.map((line) => line.split(": ")));
    return [Number.parseInt(Status, 10), fields, stdout.subarray(end + 4)];
  }

  #api({ query, variables }) {
    if (query.includes("createPullRequest")) {
      const number = this.pullRequests.push(variables.input);
      const url = `http://github.localhost/owner/project/pull/${number}`;
      return { createPullRequest: { pullRequest: { id: `PR_${number}`, url } } };
    }
    if (query.includes("pullRequests")) return { repository: { pullRequests: { nodes: [] } } };
    if (query.includes("repo_000")) return { viewer: { login: "owner" }, repo_000: REPOSITORY };
    return { repository: REPOSITORY };
  }
}
