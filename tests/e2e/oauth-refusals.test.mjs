// What the OAuth server must turn down.
import assert from "node:assert/strict";
import {
  anonymous,
  assertRefused,
  callbackOf,
  consentPage,
  RawClient,
  REDIRECT,
  startOAuth,
} from "./support/oauth.mjs";
import { numbered } from "./support/results.mjs";
import { inParallel, test } from "./support/test.mjs";

test("a reused code is refused, and ends the tokens that it gave", async (t) => {
  const { client } = await startOAuth(t);
  const code = await client.code();
  const { json } = await client.redeem(code);
  assert.equal(await client.statusWith(json.access_token), 200);
  assertRefused(await client.redeem(code), "invalid_grant");
  assert.equal(await client.statusWith(json.access_token), 401);
  assertRefused(await client.refresh(json.refresh_token), "invalid_grant");
});

test("a reused refresh token is refused, and ends its successors", async (t) => {
  const { client } = await startOAuth(t);
  const first = await client.signIn();
  const second = (await client.refresh(first.refresh_token)).json;
  assert.equal(await client.statusWith(second.access_token), 200);
  assertRefused(await client.refresh(first.refresh_token), "invalid_grant");
  assert.equal(await client.statusWith(second.access_token), 401);
  assertRefused(await client.refresh(second.refresh_token), "invalid_grant");
});

test("of simultaneous requests with one code, only one gets tokens", async (t) => {
  const { client } = await startOAuth(t);
  const code = await client.code();
  const replies = await Promise.all(numbered(4, () => client.redeem(code)));
  assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 400, 400, 400]);
});

test("a code needs its own verifier, redirect, resource and client", async (t) => {
  const started = await startOAuth(t);
  const { client } = started;
  const other = new RawClient(t, started);
  await other.register();
  for (const [changes, error, status] of [
    [{ code_verifier: other.verifier }, "invalid_grant"],
    [{ code_verifier: undefined }, "invalid_grant"],
    [{ redirect_uri: `${REDIRECT}/other` }, "invalid_grant"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
    [{ resource: `${client.origin}/mcp/other` }, "invalid_target"],
    [{ client_id: other.id }, "invalid_grant"],
    [{ client_id: "unknown" }, "invalid_client", 401],
    [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
  ]) {
    assertRefused(await client.redeem(await client.code(), changes), error, status);
  }
});

test("each secret is good for its own purpose, client and resource only", async (t) => {
  const started = await startOAuth(t, { config: { tunnel: { publicUrl: "https://own.example" } } });
  const { client } = started;
  const other = new RawClient(t, started);
  await other.register();
  const code = await client.code();
  assert.equal(await client.statusWith(code), 401);
  const { access_token, refresh_token } = (await client.redeem(code)).json;
  assert.equal(await client.statusWith(refresh_token), 401);
  assert.equal(await client.statusWith(access_token, { Host: "own.example" }), 401);
  assertRefused(await client.refresh(access_token), "invalid_grant");
  assertRefused(await client.redeem(refresh_token), "invalid_grant");
  assertRefused(await other.refresh(refresh_token), "invalid_grant");
  assert.equal((await client.refresh(refresh_token)).status, 200);
});

test("a redirect that was not registered gets an error page, not a visit", async (t) => {
  const { client } = await startOAuth(t);
  for (const changes of [
    { redirect_uri: "https://other.example/callback" },
    { redirect_uri: "https://client.example.other.example/callback" },
    { redirect_uri: "https://client.example:8443/callback" },
    { redirect_uri: `${REDIRECT}/more` },
    { redirect_uri: `${REDIRECT}?next=1` },
    { client_id: "unknown" },
  ]) {
    const { status, headers } = await client.authorize(changes);
    assert.deepEqual([status, headers.location], [400, undefined], JSON.stringify(changes));
  }
});

test("a loopback redirect may change its port, and nothing else", async (t) => {
  const { home, client } = await startOAuth(t);
  await client.register({ redirect_uris: ["http://localhost/callback"] });
  assert.equal((await client.authorize({ redirect_uri: "http://localhost:7/other" })).status, 400);
  const redirect_uri = "http://localhost:51234/callback";
  const { code, next } = consentPage(await client.authorize({ redirect_uri }));
  await home.cli("clients", "approve", code);
  const callback = callbackOf(await client.get(next), redirect_uri);
  assert.equal((await client.redeem(callback.code, { redirect_uri })).status, 200);
});

test("a request without S256, or for another resource, goes back with state and issuer", async (t) => {
  const { home, client } = await startOAuth(t);
  for (const [changes, expected] of [
    [{ code_challenge: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ]) {
    const { error, state, iss, code } = callbackOf(await client.authorize(changes));
    assert.deepEqual([error, state, iss, code], [expected, "a b&c=d", client.origin, undefined]);
  }
  assert.deepEqual((await home.cliJson("clients", "list")).length, 1);
});

test("a client's name is shown as text, in the page and in the terminal", async (t) => {
  const { home, client } = await startOAuth(t);
  await client.register({ client_name: "<script>alert(1)</script>&\u001b[2J\nApproved" });
  const page = await client.authorize();
  assert.doesNotMatch(page.text, /<script/);
  assert.ok(page.text.includes("&lt;script&gt;alert(1)&lt;/script&gt;&amp;"));
  assert.match(page.headers["content-security-policy"], /default-src 'none'/);
  assert.match(page.headers["content-security-policy"], /frame-ancestors 'none'/);
  const printed = [
    await home.cli("clients", "list"),
    await home.cli("clients", "approve", consentPage(page).code),
    await home.cli("clients", "list"),
    await home.cli("logs"),
  ];
  for (const text of printed) {
    assert.ok(text.includes("<script>"), text);
    assert.ok(!text.includes("\u001b") && !text.includes("\nApproved"), text);
  }
});

test("registration takes the real clients' redirects, and none that is unsafe", async (t) => {
  const { http, client } = await startOAuth(t);
  for (const uri of [
    "https://chatgpt.com/connector_platform_oauth_redirect",
    "https://claude.ai/api/mcp/auth_callback",
    "http://127.0.0.1/callback",
    "cursor://anysphere.cursor-mcp/oauth/callback",
  ]) {
    const { status, json } = await client.register({ redirect_uris: [uri] });
    assert.deepEqual([status, json.redirect_uris], [201, [uri]]);
  }
  for (const redirect_uris of [
    undefined,
    [],
    [7],
    ["http://client.example/callback"],
    ["javascript://client.example/%0aalert(1)"],
    ["JavaScript://client.example/"],
    ["https://claude.ai@client.example/"],
    [`${REDIRECT}#part`],
    [`${REDIRECT}\r\nSet-Cookie: a=b`],
    [`${REDIRECT}/${"x".repeat(3000)}`],
    numbered(50, (n) => `${REDIRECT}/${n}`),
  ]) {
    assertRefused(await client.register({ redirect_uris }), "invalid_redirect_uri");
  }
  const broken = await anonymous(http, "/oauth/register", { method: "POST", body: "{" });
  assertRefused(broken, "invalid_client_metadata");
});

test("a flood of registrations and sign-ins is bounded, and pushes no client out", async (t) => {
  const started = await startOAuth(t);
  const { home, http, client } = started;
  const { refresh_token } = await client.signIn();
  const flood = 300;
  await inParallel(flood, 4, () => new RawClient(t, started).authorize());
  const { clients, pending } = JSON.parse(await home.cli("api", "clients.list"));
  assert.equal(clients.length, 2);
  assert.ok(pending.length < flood, `${pending.length} sign-ins wait`);
  assert.equal((await client.refresh(refresh_token)).status, 200);
  await client.signIn();

  const { json } = await client.register({ client_name: "é".repeat(1000) });
  assert.match(json.client_name, /^é{1,100}$/);
  const headers = { "Content-Length": 1 << 20 };
  const large = await anonymous(http, "/oauth/register", { method: "POST", body: "", headers });
  assert.equal(large.status, 413);
});
