/** Runs in a world of its own in each frame, where the page's scripts cannot reach it. */
import {
  awaitElement,
  type Box,
  beginTyping,
  choose,
  face,
  fileInputOf,
  type Need,
  nextFrame,
  pause,
  scrollAround,
  shownBox,
  stillness,
} from "./actions";
import { shownText } from "./controls";
import { Outline } from "./outline";
import { Failure, numbering } from "./references";

const MOST_CHARACTERS = 16_000_000;
const documentId = String(Math.random());

/** The element last located, which the gateway asks for by itself. */
export let held: Element | null = null;

function rounded({ x, y, width, height }: Box): Box {
  return {
    x: Math.round(x),
    y: Math.round(y),
    width: Math.round(width),
    height: Math.round(height),
  };
}

const root = (): Element => held ?? document.documentElement;

interface OutlineOrder {
  whole: boolean;
  next: number;
  prefix: string;
  /** Text that is being waited for. */
  sought: string;
}

const operations = {
  async locate({
    target,
    need,
    waitMs,
  }: {
    target: string;
    need: Need;
    waitMs: number;
  }): Promise<Box> {
    held = await awaitElement(target, need, waitMs);
    return rounded(shownBox(face(held)));
  },

  /** Where the held frame's own window starts. */
  frameCorner(): Box {
    const { x, y } = root().getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(root());
    return rounded({
      x: x + root().clientLeft + Number.parseFloat(paddingLeft),
      y: y + root().clientTop + Number.parseFloat(paddingTop),
      width: 0,
      height: 0,
    });
  },

  reveal(): void {
    root().scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  },

  bounds: (): Box => rounded(root().getBoundingClientRect()),

  page: (): Box =>
    rounded({
      x: scrollX,
      y: scrollY,
      width: document.documentElement.scrollWidth,
      height: document.documentElement.scrollHeight,
    }),

  outline({ whole, next, prefix, sought }: OutlineOrder): object {
    Object.assign(numbering, { next, prefix });
    const top = whole ? document.documentElement : root();
    const { lines, frames } = top ? new Outline(top) : { lines: [], frames: [] };
    const text = lines.join("\n").toWellFormed();
    const [navigation] = performance.getEntriesByType(
      "navigation",
    ) as PerformanceNavigationTiming[];
    // The outline has what is in shadow trees, and the plain text what a reference interrupts.
    const showsSought =
      Boolean(sought && top) &&
      (text.replace(/\[[e\d/]+ \w+/g, "").includes(sought) || shownText(top).includes(sought));
    return {
      text,
      frames,
      showsSought,
      next: numbering.next,
      document: documentId,
      url: location.href,
      title: document.title.toWellFormed(),
      status: navigation?.responseStatus,
    };
  },

  source({ whole, asHtml }: { whole: boolean; asHtml: boolean }): string {
    const element = whole ? document.documentElement : root();
    return (asHtml ? element.outerHTML : shownText(element))
      .slice(0, MOST_CHARACTERS)
      .toWellFormed();
  },

  beginTyping: ({ text }: { text: string }): boolean => beginTyping(root(), text),
  choose: ({ values }: { values: string[] }): void => choose(root(), values),
  focus: (): void => (root() as HTMLElement).focus(),
  holdFileInput(): void {
    held = fileInputOf(root());
  },
  scroll: ({ whole, x, y }: { whole: boolean; x: number; y: number }): void =>
    scrollAround(whole ? null : held, x, y),
  drawn: (): Promise<unknown> => nextFrame().then(nextFrame),
  pause: (): Promise<void> => pause(40),
  stillness,
};

export async function run(name: keyof typeof operations, input: never): Promise<object> {
  try {
    return { value: await operations[name](input) };
  } catch (error) {
    if (error instanceof Failure)
      return { code: error.code, message: error.message.toWellFormed() };
    throw error;
  }
}
