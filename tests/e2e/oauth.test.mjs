// Signing in with OAuth, from discovery to revocation.
import assert from "node:assert/strict";
import fs from "node:fs";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { initialize } from "./support/messages.mjs";
import {
  anonymous,
  assertRefused,
  callbackOf,
  consentPage,
  RawClient,
  SdkApplication,
  startOAuth,
} from "./support/oauth.mjs";
import { configure, filesBelow } from "./support/owner.mjs";
import { test, until } from "./support/test.mjs";

const files = { "a.txt": "hello\n" };
const READ = { path: "project/a.txt" };

test("the official client signs in, refreshes after a restart, and is refused once revoked", async (t) => {
  const { home, gateway, http } = await startOAuth(t, { files });
  const application = new SdkApplication(t, http.url);
  const first = await application.signIn(home);
  assert.match((await first.tools.call("read", READ)).text, /hello/);
  await first.close();

  await configure(home, { "gateway.port": Number(http.url.port) });
  await gateway.stop();
  await home.cli("start");
  const before = application.saved;
  const kept = await application.connect();
  assert.deepEqual(application.saved, before, "the access token outlives the restart");
  await kept.close();

  application.saved = { ...before, access_token: "lost" };
  const { tools } = await application.connect();
  assert.match((await tools.call("read", READ)).text, /hello/);
  assert.notEqual(application.saved.refresh_token, before.refresh_token);
  assert.equal(application.pages.length, 1, "the user signed in once");

  const { id } = (await home.cliJson("clients", "list")).find(({ kind }) => kind === "oauth");
  const revoked = application.saved;
  await home.cli("clients", "revoke", id);
  await assert.rejects(tools.call("read", READ), UnauthorizedError);
  await home.cli("restart");
  application.saved = revoked;
  await assert.rejects(application.connect(), UnauthorizedError);
});

test("the challenge leads to discovery documents that agree with each other", async (t) => {
  const { http, client } = await startOAuth(t);
  const { origin, href } = http.url;
  const refused = await anonymous(http, "/mcp", { method: "POST", body: initialize() });
  assert.equal(refused.status, 401);
  const challenge = refused.headers["www-authenticate"];
  const metadataUrl = /^Bearer .*resource_metadata="([^"]+)"/.exec(challenge)[1];
  assert.equal(metadataUrl, `${origin}/.well-known/oauth-protected-resource/mcp`);
  assert.match(challenge, /scope="\w+"/);

  for (const tail of ["/mcp", ""]) {
    const { json } = await client.get(`/.well-known/oauth-protected-resource${tail}`);
    assert.deepEqual([json.resource, json.authorization_servers], [href, [origin]]);
    assert.ok(!json.scopes_supported.includes("offline_access"));
  }
  assert.equal((await client.get("/.well-known/oauth-protected-resource/api")).status, 404);

  const { json } = await client.get("/.well-known/oauth-authorization-server");
  assert.equal(json.issuer, origin);
  for (const name of ["authorization", "token", "registration"]) {
    assert.equal(new URL(json[`${name}_endpoint`]).origin, origin);
  }
  assert.deepEqual(json.response_types_supported, ["code"]);
  assert.deepEqual(json.code_challenge_methods_supported, ["S256"]);
  assert.ok(json.token_endpoint_auth_methods_supported.includes("none"));
  assert.ok(json.scopes_supported.includes("offline_access"));
  assert.equal(json.authorization_response_iss_parameter_supported, true);
});

test("consent returns the state and the issuer, and the tokens must not be cached", async (t) => {
  const { home, client } = await startOAuth(t);
  const page = await client.authorize();
  assert.match(page.text, /Test client.*client\.example/s);
  const { code, next } = consentPage(page);
  const typed = code.toLowerCase().replace("-", "");
  assert.match(await home.cli("clients", "approve", typed), /client\.example/);
  const callback = callbackOf(await client.get(next));
  assert.deepEqual(callback, { code: callback.code, state: "a b&c=d", iss: client.origin });
  assert.match(await home.cliFailure("clients", "approve", code), /No sign-in waits/);

  const { json, headers } = await client.redeem(callback.code);
  assert.match(headers["cache-control"], /no-store/);
  assert.deepEqual([json.token_type, json.expires_in], ["Bearer", 3600]);
  assert.equal(await client.statusWith(json.access_token), 200);
});

test("a denial sends the browser back with an error, and cannot be turned around", async (t) => {
  const { home, client } = await startOAuth(t);
  const { code, next } = consentPage(await client.authorize());
  const waiting = client.get(next);
  await home.cli("clients", "deny", code);
  const { error, state, iss, code: granted } = callbackOf(await waiting);
  assert.deepEqual(
    [error, state, iss, granted],
    ["access_denied", "a b&c=d", client.origin, undefined],
  );
  assert.match(await home.cliFailure("clients", "approve", code), /No sign-in waits/);
  assert.equal((await home.cliJson("clients", "list")).length, 1);
});

test("the public page grants nothing by itself, and a code approves only its own page", async (t) => {
  const started = await startOAuth(t);
  const { home, http, client } = started;
  const page = await client.authorize();
  assert.doesNotMatch(page.text, /<(form|button|script|a)\b/);
  const { code, next } = consentPage(page);
  const ticket = next.split("=")[1];
  for (const shown of [code, ticket]) {
    assertRefused(await client.redeem(shown), "invalid_grant");
    assert.equal(await client.statusWith(shown), 401);
  }
  assert.equal((await anonymous(http, next, { method: "POST", body: { code } })).status, 405);
  const approval = { method: "POST", body: { code } };
  assert.equal((await anonymous(http, "/api/clients.approve", approval)).status, 404);

  // The owner must read the code from the page, so the listing does not give it away.
  const listing = await home.cli("clients", "list");
  assert.match(listing, /Waiting: client\.example/);
  assert.ok(!(listing + (await home.cli("api", "clients.list"))).includes(code));
  assert.match(await home.cliFailure("clients", "approve", "AAAA-AAAA"), /No sign-in waits/);

  await new RawClient(t, started).signIn();
  await home.cli("clients", "deny", code);
  assert.equal(callbackOf(await client.get(next)).error, "access_denied");
});

test("the audit says which credential made a call", async (t) => {
  const { home, client } = await startOAuth(t, { files });
  const { id, tools } = await client.signIn();
  await tools.call("read", READ);
  const entry = (await home.audit()).find(({ tool }) => tool === "read");
  assert.match(JSON.stringify(entry), new RegExp(id));
});

test("an access token expires, and the refresh token brings a new one", async (t) => {
  const { home, client } = await startOAuth(t);
  await configure(home, { "gateway.accessTokenTtlMs": 1000 });
  const { access_token, refresh_token } = await client.signIn();
  await configure(home, { "gateway.accessTokenTtlMs": 3_600_000 });
  await until("the token has expired", async () => (await client.statusWith(access_token)) === 401);
  const { json } = await client.refresh(refresh_token);
  assert.equal(await client.statusWith(json.access_token), 200);
});

test("no token, code or key reaches a file, the log or the audit", async (t) => {
  const { home, gateway, http, client } = await startOAuth(t, { files });
  const code = await client.code();
  const first = (await client.redeem(code)).json;
  const second = (await client.refresh(first.refresh_token)).json;
  const wrongKey = "wrong-key-5c1d7e9a";
  const withKey = async (key) => {
    const options = { method: "POST", body: initialize() };
    return (await anonymous(http, `/mcp?key=${key}`, options)).status;
  };
  assert.equal(await withKey(http.token), 200);
  assert.equal(await withKey(wrongKey), 401);
  assert.equal(await client.statusWith(second.access_token), 200);
  // A replay is logged.
  assertRefused(await client.refresh(first.refresh_token), "invalid_grant");
  await gateway.stop();

  const places = filesBelow(home.root)
    .filter((path) => path !== home.path(".deskhand/token"))
    .map((path) => [path, fs.readFileSync(path)]);
  places.push(["the output", gateway.log], ["the audit", await home.cli("audit", "export")]);
  const tokens = [first, second].flatMap((each) => [each.access_token, each.refresh_token]);
  for (const secret of [code, ...tokens, http.token, wrongKey]) {
    for (const [place, content] of places) {
      assert.ok(!content.includes(secret.slice(-16)), `${place} holds ${secret}`);
    }
  }
});
