/** What the gateway passes on to the caller as an error. */
export class Failure extends Error {
  constructor(
    readonly code: "STALE_REFERENCE" | "NOT_FOUND" | "INVALID_ARGUMENTS" | "NOT_READY",
    message: string,
  ) {
    super(message);
  }
}

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();

/** The gateway gives the first unused number, so that no two documents share one. */
export const numbering = { next: 1, prefix: "" };

export function referenceTo(element: Element): string {
  let number = numbers.get(element);
  if (number === undefined) {
    number = numbering.next++;
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
  }
  return `${numbering.prefix}e${number}`;
}

function selectAll(root: Document | ShadowRoot, selector: string): Element[] {
  const found = [...root.querySelectorAll(selector)];
  if (found.length > 0) return found;
  return [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
    shadowRoot ? selectAll(shadowRoot, selector) : [],
  );
}

/** A reference's element, or the first that a selector matches, a visible one if there is one. */
export function find(target: string): Element | undefined {
  if (/^e\d+$/.test(target)) {
    const element = elements.get(Number(target.slice(1)))?.deref();
    if (element?.isConnected) return element;
    throw new Failure(
      "STALE_REFERENCE",
      `${target} is not on the page any more. Take a new browser_snapshot.`,
    );
  }
  try {
    const found = selectAll(document, target);
    return found.find((element) => element.checkVisibility()) ?? found[0];
  } catch {
    throw new Failure(
      "INVALID_ARGUMENTS",
      `${JSON.stringify(target)} is neither a reference nor a CSS selector.`,
    );
  }
}
