// One tab of the browser holds the gateway's event stream, and passes on what it hears.
import { delay } from "../lib/delay";
import { forgetToken, hasCode, type Link, link, send } from "./client";
import { refreshAll, refreshTopics } from "./resources";

type News = { topics: string[] } | { link: Link };
const NEW_TAB = "new-tab";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

const tabs = new BroadcastChannel("deskhand");
let holdsStream = false;
let listening: AbortController | undefined;

function hear(news: News): void {
  if ("topics" in news) {
    refreshTopics(news.topics);
  } else if (link.value !== "signed-out") {
    link.set(news.link);
  } else if (news.link === "online") {
    listen(); // Another tab has signed in.
  }
}

function announce(news: News): void {
  tabs.postMessage(news);
  hear(news);
}

async function readStream(signal: AbortSignal, onOpen: () => void): Promise<void> {
  const response = await send("events", {}, signal);
  if (!response.ok || !response.body) return;
  onOpen();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) announce(JSON.parse(line.slice("data:".length)));
    }
  }
}

async function holdStream(signal: AbortSignal): Promise<void> {
  holdsStream = true;
  // News may have been missed since the last holder closed.
  announce({ link: "connecting" });
  for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs *= 2) {
    const failure = await readStream(signal, () => {
      retryMs = FIRST_RETRY_MS;
      announce({ link: "online" });
    }).catch((error: unknown) => error);
    if (signal.aborted || hasCode(failure, "SIGNED_OUT")) break;
    announce({ link: "offline" });
    await delay(Math.min(retryMs, LONGEST_RETRY_MS));
  }
  holdsStream = false;
}

/** Starts to follow the gateway, or starts again after a sign-in. */
export function listen(): void {
  listening?.abort();
  listening = new AbortController();
  const { signal } = listening;
  link.set("connecting");
  navigator.locks
    .request("deskhand-events", { signal }, () => holdStream(signal))
    .catch((error: unknown) => signal.aborted || reportError(error));
  tabs.postMessage(NEW_TAB);
}

tabs.onmessage = ({ data }: MessageEvent<News | typeof NEW_TAB>) => {
  if (data !== NEW_TAB) hear(data);
  else if (holdsStream) tabs.postMessage({ link: link.value } satisfies News);
};

link.watch((state) => {
  if (state === "online") refreshAll();
  if (state === "offline") forgetToken();
  if (state === "signed-out") listening?.abort();
});
