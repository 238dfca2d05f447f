import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Loadable } from "../components/loaded";
import { delay } from "../lib/delay";
import { Store, useStore } from "../lib/store";
import { call, hasCode } from "./client";
import { type Answer, type Input, type Reading, TOPICS } from "./operations";

const MOST_KEPT = 64;
/** The least time between two requests for one resource. A chart reads every record in its span. */
const GAPS_MS: Partial<Record<Reading, number>> = { "audit.search": 250, "audit.chart": 2000 };
const USUAL_GAP_MS = 50;

/** One answer of the gateway, shared by all who show it, with at most one request in flight. */
class Resource {
  readonly state = new Store<Loadable<unknown>>({});
  users = 0;
  #isLoading = false;
  #isStale = false;

  constructor(
    readonly name: Reading,
    readonly input: Input<Reading>,
  ) {}

  async refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#isStale && this.users > 0) {
      this.#isStale = false;
      await this.#load();
      await delay(GAPS_MS[this.name] ?? USUAL_GAP_MS);
    }
    this.#isLoading = false;
  }

  async #load(): Promise<void> {
    try {
      this.state.set({ data: await call(this.name, this.input) });
    } catch (error) {
      // The whole page already says so, and everything is fetched again afterwards.
      if (hasCode(error, "DISCONNECTED", "SIGNED_OUT")) return;
      this.state.set({ data: this.state.value.data, error: error as Error });
    }
  }
}

/** Unused ones stay for a while, so that a page shows at once when the owner comes back to it. */
const resources = new Map<string, Resource>();

function resourceFor(key: string, name: Reading, input: Input<Reading>): Resource {
  const resource = resources.get(key) ?? new Resource(name, input);
  resources.delete(key);
  for (const [oldKey, { users }] of resources) {
    if (resources.size >= MOST_KEPT && users === 0) resources.delete(oldKey);
  }
  resources.set(key, resource);
  return resource;
}

export function refreshAll(): void {
  for (const resource of resources.values()) resource.refresh();
}

export function refreshTopics(topics: string[]): void {
  for (const resource of resources.values()) {
    if (TOPICS[resource.name].some((topic) => topics.includes(topic))) resource.refresh();
  }
}

/** An operation's answer, kept fresh. When `input` changes, the last answer stays until the next. */
export function useResource<Name extends Reading>(
  name: Name,
  input: Input<Name>,
): Loadable<Answer<Name>> {
  const key = name + JSON.stringify(input);
  const resource = useMemo(() => resourceFor(key, name, input), [key]);
  const state = useStore(resource.state);
  useLayoutEffect(() => {
    if (resource.users++ === 0) resource.refresh();
    return () => {
      resource.users--;
    };
  }, [resource]);
  const shown = useRef(state);
  if (state.data || state.error) shown.current = state;
  return shown.current as Loadable<Answer<Name>>;
}
