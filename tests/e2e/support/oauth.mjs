// The two sides of a sign-in that are not the owner: a client, and the browser that it opens.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startGateway } from "./gateway.mjs";
import { Endpoint } from "./http.mjs";
import { CLIENT_INFO, modernRequest, Tools } from "./messages.mjs";
import { defer } from "./test.mjs";

/** Only ever read from a Location header; nothing is sent there. */
export const REDIRECT = "https://client.example/callback";

const defined = (fields) => Object.entries(fields).filter(([, value]) => value !== undefined);

/** A request with no credential, as anyone could send it. */
export function anonymous(http, path, { method = "GET", body, headers } = {}) {
  return http.send(body, { method, path, headers: { Authorization: undefined, ...headers } });
}

/** The short `code` on a consent page, and the path that the page goes on to. */
export function consentPage({ status, text }) {
  assert.equal(status, 200, text);
  const code = /deskhand clients approve ([\w-]+)/.exec(text)[1];
  return { code, next: /content="0;url=([^"]+)"/.exec(text)[1] };
}

/** The query of the redirect that sends a browser back to the client. */
export function callbackOf(reply, redirect = REDIRECT) {
  assert.equal(reply.status, 302, reply.text);
  assert.ok(reply.headers.location.startsWith(redirect), reply.headers.location);
  return Object.fromEntries(new URL(reply.headers.location).searchParams);
}

export function assertRefused(reply, error, status = 400) {
  assert.deepEqual([reply.status, reply.json?.error], [status, error], reply.text);
}

/** A client that takes each step on its own, so that a test can change any field. */
export class RawClient {
  #t;
  verifier = randomBytes(32).toString("base64url");

  /** With `origin`, requests carry its Host, as they do behind a tunnel. */
  constructor(t, { home, http }, origin = http.url.origin) {
    this.#t = t;
    this.home = home;
    this.http = http;
    this.origin = origin;
    this.headers = { Host: new URL(origin).host };
  }

  get(path) {
    return anonymous(this.http, path, { headers: this.headers });
  }

  async register(metadata) {
    const body = { client_name: "Test client", redirect_uris: [REDIRECT], ...metadata };
    const options = { method: "POST", body, headers: this.headers };
    const reply = await anonymous(this.http, "/oauth/register", options);
    if (reply.status === 201) this.id = reply.json.client_id;
    return reply;
  }

  async authorize(changes) {
    if (!this.id) await this.register();
    const fields = {
      response_type: "code",
      client_id: this.id,
      redirect_uri: REDIRECT,
      code_challenge: createHash("sha256").update(this.verifier).digest("base64url"),
      code_challenge_method: "S256",
      resource: `${this.origin}/mcp`,
      state: "a b&c=d",
      ...changes,
    };
    return this.get(`/oauth/authorize?${new URLSearchParams(defined(fields))}`);
  }

  /** An authorization code, which the owner approves with `flags`. */
  async code(...flags) {
    const { code, next } = consentPage(await this.authorize());
    await this.home.cli("clients", "approve", code, ...flags);
    return callbackOf(await this.get(next)).code;
  }

  token(fields) {
    const form = { client_id: this.id, resource: `${this.origin}/mcp`, ...fields };
    const headers = { ...this.headers, "Content-Type": "application/x-www-form-urlencoded" };
    const body = `${new URLSearchParams(defined(form))}`;
    return anonymous(this.http, "/oauth/token", { method: "POST", body, headers });
  }

  redeem(code, changes) {
    const proof = { code, redirect_uri: REDIRECT, code_verifier: this.verifier };
    return this.token({ grant_type: "authorization_code", ...proof, ...changes });
  }

  refresh(token, changes) {
    return this.token({ grant_type: "refresh_token", refresh_token: token, ...changes });
  }

  /** The whole flow. Resolves to the tokens, the credential's `id`, and its `http` and `tools`. */
  async signIn(...flags) {
    const reply = await this.redeem(await this.code(...flags));
    assert.equal(reply.status, 200, reply.text);
    const http = new Endpoint(this.#t, this.http.url, reply.json.access_token);
    const { id } = (await this.home.cliJson("clients", "list")).at(-1);
    return { ...reply.json, id, http, tools: http.tools };
  }

  /** The HTTP status of an MCP request made with `token`. */
  async statusWith(token, headers = this.headers) {
    const all = { ...headers, Authorization: `Bearer ${token}` };
    return (await this.http.modern(modernRequest("tools/list"), all)).status;
  }
}

/** A gateway with the options of `Home`, and a `client` that has not registered yet. */
export async function startOAuth(t, options) {
  const started = await startGateway(t, options);
  return { ...started, client: new RawClient(t, started) };
}

/** What an application gives the official SDK: a place for its state, and a way to a browser. */
export class SdkApplication {
  #t;
  #url;
  #verifier;
  #information;
  redirectUrl = REDIRECT;
  clientMetadata = { client_name: "SDK client", redirect_uris: [REDIRECT] };
  /** Each page that the SDK wanted the user to open. */
  pages = [];

  constructor(t, url) {
    this.#t = t;
    this.#url = new URL(url);
  }

  clientInformation = () => this.#information;
  tokens = () => this.saved;
  codeVerifier = () => this.#verifier;
  redirectToAuthorization = (url) => this.pages.push(url);
  saveClientInformation(information) {
    this.#information = information;
  }
  saveTokens(tokens) {
    this.saved = tokens;
  }
  saveCodeVerifier(verifier) {
    this.#verifier = verifier;
  }
  invalidateCredentials() {
    this.saved = undefined;
  }

  #transport() {
    return new StreamableHTTPClientTransport(this.#url, { authProvider: this });
  }

  /** Resolves to the tools; rejects with UnauthorizedError if the user must sign in. */
  async connect() {
    const client = new Client(CLIENT_INFO);
    defer(this.#t, () => client.close());
    await client.connect(this.#transport());
    return { tools: new Tools((params) => client.callTool(params)), close: () => client.close() };
  }

  /** Is turned away, has the owner of `home` approve the page's code, and connects. */
  async signIn(home) {
    await assert.rejects(this.connect(), UnauthorizedError);
    const page = this.pages.at(-1);
    const browser = new Endpoint(this.#t, page);
    const { code, next } = consentPage(await anonymous(browser, page.pathname + page.search));
    const waiting = anonymous(browser, next);
    await home.cli("clients", "approve", code);
    await this.#transport().finishAuth(callbackOf(await waiting).code);
    return this.connect();
  }
}
