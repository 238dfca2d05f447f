import { Store } from "../lib/store";

function currentRoute() {
  const [, page = "", id = ""] = location.hash.split("/");
  return { page, id };
}

/** `#/PAGE/ID`. Ids are the gateway's own, and need no escaping. */
export const route = new Store(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

export function hrefOf(page: string, id?: string): string {
  return id ? `#/${page}/${id}` : `#/${page}`;
}

export function go(page: string, id?: string): void {
  location.hash = hrefOf(page, id);
}
