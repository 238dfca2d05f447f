import { delay } from "../lib/delay";
import { Store } from "../lib/store";
import { answerChallenge, saveCredential } from "./credential";
import type { Answer, Input, Operation } from "./operations";

export type Link = "connecting" | "online" | "offline" | "signed-out";
export const link = new Store<Link>("connecting");

const RETRY_MS = 250;

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

let token: Promise<string | undefined> | undefined;

export function forgetToken(): void {
  token = undefined;
}

async function overNetwork<T>(exchange: Promise<T>): Promise<T> {
  try {
    return await exchange;
  } catch (error) {
    if ((error as Error).name === "AbortError") throw error;
    forgetToken();
    throw new ApiError("DISCONNECTED", "The gateway does not answer.");
  }
}

async function bodyOf<T>(response: Response): Promise<T> {
  if (response.ok) return overNetwork(response.json());
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The gateway answered with status ${response.status}.`;
  throw new ApiError(error?.code ?? "HTTP", message);
}

async function askChallenge(): Promise<string> {
  const response = await overNetwork(fetch("/api/challenge", { cache: "no-store" }));
  return (await bodyOf<{ challenge: string }>(response)).challenge;
}

async function freshToken(): Promise<string | undefined> {
  try {
    return await answerChallenge(askChallenge());
  } catch (error) {
    forgetToken();
    throw error;
  }
}

function post(name: string, input: object, headers = {}, signal?: AbortSignal) {
  return overNetwork(
    fetch(`/api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(input),
      signal,
    }),
  );
}

/** A first refusal may only mean that the gateway has restarted, and has a new challenge. */
export async function send(name: string, input: object, signal?: AbortSignal): Promise<Response> {
  for (let attempt = 0; attempt < 2; attempt++) {
    token ??= freshToken();
    const used = token;
    const proof = await used;
    if (proof) {
      const response = await post(name, input, { "x-dashboard-token": proof }, signal);
      if (response.status !== 401 && response.status !== 429) return response;
    }
    if (token === used) forgetToken();
  }
  link.set("signed-out");
  throw new ApiError("SIGNED_OUT", "This browser is signed out.");
}

export async function signIn(code: string): Promise<void> {
  const { id, key } = await bodyOf<{ id: string; key: string }>(await post("sign-in", { code }));
  await saveCredential(id, key);
  forgetToken();
}

export async function call<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  return bodyOf(await send(name, input, signal));
}

/**
 * For operations that wait for news: goes on through restarts of the gateway. A hidden tab does
 * not ask, as a browser allows only six connections to a host.
 */
export async function awaitNews<Name extends "jobs.follow" | "agents.follow">(
  name: Name,
  input: Input<Name>,
  signal: AbortSignal,
): Promise<Answer<Name>> {
  for (;;) {
    signal.throwIfAborted();
    try {
      if (!document.hidden && link.value !== "offline") return await call(name, input, signal);
    } catch (error) {
      if (!hasCode(error, "DISCONNECTED", "BUSY")) throw error;
    }
    await delay(RETRY_MS);
  }
}

export function setSetting(key: string, value: unknown): Promise<unknown> {
  return call("config.set", { key, value: JSON.stringify(value) });
}
