import { isDisabled, tidy } from "./controls";
import { Failure, find } from "./references";

/** Each holds the ones before it. */
export type Need = "present" | "visible" | "usable";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const pause = (ms: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, ms));

/** A hidden window draws none. */
export const nextFrame = (): Promise<unknown> =>
  Promise.race([new Promise(requestAnimationFrame), pause(50)]);

function isWithin(inner: Node | null, outer: Element): boolean {
  for (
    let node = inner;
    node;
    node = (node as Element).assignedSlot ?? node.parentNode ?? (node as ShadowRoot).host ?? null
  ) {
    if (node === outer || (node instanceof HTMLLabelElement && node.control === outer)) return true;
  }
  return false;
}

function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (
    let inner = hit?.shadowRoot?.elementFromPoint(x, y);
    inner && inner !== hit;
    inner = hit.shadowRoot?.elementFromPoint(x, y)
  )
    hit = inner;
  return hit;
}

/** What a person would click for it: a field's label, if the field itself is out of sight. */
export function face(element: Element): Element {
  const label = element instanceof HTMLInputElement ? element.labels?.[0] : undefined;
  return label && element.getBoundingClientRect().width <= 1 ? label : element;
}

/** The part that is in the window, of its first line if it wraps. */
export function shownBox(element: Element): Box {
  const rect =
    [...element.getClientRects()].find(({ width, height }) => width * height > 0) ?? new DOMRect();
  const [x, y] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
  return {
    x,
    y,
    width: Math.min(rect.right, innerWidth) - x,
    height: Math.min(rect.bottom, innerHeight) - y,
  };
}

function isMoving(element: Element): boolean {
  return document.getAnimations().some(({ effect, playState }) => {
    if (
      playState !== "running" ||
      !(effect instanceof KeyframeEffect) ||
      !effect.target?.contains(element)
    )
      return false;
    const moves = effect
      .getKeyframes()
      .some((frame) =>
        Object.keys(frame).some((name) =>
          /^(transform|translate|scale|left|top|right|bottom|margin|height|width)/.test(name),
        ),
      );
    return moves && effect.getComputedTiming().endTime !== Number.POSITIVE_INFINITY;
  });
}

function obstacle(element: Element, need: Need): string | undefined {
  if (need === "present") return undefined;
  const shown = face(element);
  if (!shown.checkVisibility({ visibilityProperty: true })) return "is not visible";
  if (need === "visible") return undefined;
  if (isDisabled(element)) return "is disabled";
  if (isMoving(shown)) return "is moving";
  const middle = (): Element | null => {
    const { x, y, width, height } = shownBox(shown);
    return width > 0 && height > 0 ? elementAt(x + width / 2, y + height / 2) : null;
  };
  if (isWithin(middle(), element)) return undefined;
  shown.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const hit = middle();
  if (isWithin(hit, element)) return undefined;
  return hit
    ? `is covered by <${hit.localName}> ${JSON.stringify(tidy(hit.textContent, 80))}`
    : "is out of the window";
}

export async function awaitElement(target: string, need: Need, waitMs: number): Promise<Element> {
  for (const until = performance.now() + waitMs; ; await pause(20)) {
    const element = find(target);
    const problem = element && obstacle(element, need);
    if (element && !problem) return element;
    if (performance.now() < until) continue;
    throw element
      ? new Failure("NOT_READY", `${target} ${problem}.`)
      : new Failure("NOT_FOUND", `Nothing matches ${target}.`);
  }
}

function announce(element: Element): void {
  for (const type of ["input", "change"])
    element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** Returns whether keys are to follow. Pickers take none, and get the value here. */
export function beginTyping(given: Element, text: string): boolean {
  const element = given instanceof HTMLLabelElement ? (given.control ?? given) : given;
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const takesText = isField
    ? !element.readOnly && !/^(checkbox|radio|file|submit|button|reset|image)$/.test(element.type)
    : element instanceof HTMLElement && element.isContentEditable;
  if (!takesText)
    throw new Failure("INVALID_ARGUMENTS", `That <${element.localName}> takes no text.`);
  (element as HTMLElement).focus();
  if (!isField) {
    getSelection()?.selectAllChildren(element);
    return true;
  }
  if (element.type === "number" && !Number.isFinite(Number(text)))
    throw new Failure("INVALID_ARGUMENTS", "That field takes only a number.");
  if (!/^(date|time|datetime-local|month|week|color|range)$/.test(element.type)) {
    element.select();
    return true;
  }
  const before = element.value;
  element.value = text;
  if (element.value !== text.toLowerCase() && element.value !== text) {
    element.value = before;
    throw new Failure(
      "INVALID_ARGUMENTS",
      `A ${element.type} field does not take ${JSON.stringify(text)}. Dates are written as 2030-12-31.`,
    );
  }
  announce(element);
  return false;
}

export function choose(element: Element, wanted: string[]): void {
  if (!(element instanceof HTMLSelectElement))
    throw new Failure("INVALID_ARGUMENTS", "That is no <select>. Click it, and then its option.");
  if (wanted.length > 1 && !element.multiple)
    throw new Failure("INVALID_ARGUMENTS", "It takes one option.");
  const options = [...element.options].filter((option) => !option.disabled);
  const chosen = wanted.map((words) => {
    const option =
      options.find(({ label }) => tidy(label) === words) ??
      options.find(({ value }) => value === words);
    if (option) return option;
    throw new Failure(
      "NOT_FOUND",
      `It has no option ${JSON.stringify(words)}, but: ${tidy(options.map(({ label }) => label).join("|"), 4000)}`,
    );
  });
  for (const option of element.options) option.selected = chosen.includes(option);
  announce(element);
}

export function fileInputOf(element: Element): Element {
  const input =
    element instanceof HTMLLabelElement
      ? element.control
      : (element.querySelector("input[type=file]") ?? element);
  if (input?.matches("input[type=file]")) return input;
  throw new Failure(
    "INVALID_ARGUMENTS",
    "That is no file input. The snapshot lists those, hidden ones too.",
  );
}

/** The nearest thing around it that can move that way. */
export function scrollAround(start: Element | null, left: number, top: number): void {
  const behavior = "instant";
  for (
    let element = start ?? elementAt(innerWidth / 2, innerHeight / 2);
    element;
    element = element.parentElement
  ) {
    const { scrollLeft, scrollTop } = element;
    if (/auto|scroll/.test(getComputedStyle(element).overflow))
      element.scrollBy({ left, top, behavior });
    if (element.scrollLeft !== scrollLeft || element.scrollTop !== scrollTop) return;
  }
  scrollBy({ left, top, behavior });
}

/** Until the page has stopped changing, for a moment. */
export async function stillness(): Promise<void> {
  const [MOMENT_MS, MOST_MS] = [8, 300];
  let hasChanged = true;
  const observer = new MutationObserver(() => {
    hasChanged = true;
  });
  observer.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  for (const until = performance.now() + MOST_MS; hasChanged && performance.now() < until; ) {
    hasChanged = false;
    // Frameworks put work off until just after a frame.
    await Promise.all([nextFrame().then(() => pause(0)), pause(MOMENT_MS)]);
  }
  observer.disconnect();
}
