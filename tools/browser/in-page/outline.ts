import { controlRole, describe, givenName, tidy } from "./controls";
import { referenceTo } from "./references";

const MOST_CHARACTERS = 8_000_000;
const GROUP_ROLES = new Set(
  "navigation form dialog alertdialog alert menu listbox tablist".split(" "),
);
const GROUP_TAGS = new Map([
  ["nav", "navigation"],
  ["form", "form"],
  ["dialog", "dialog"],
]);

/** The page as lines: its text as it flows, with each control in its place. */
export class Outline {
  readonly lines: string[] = [];
  /** The references of its frames, each after the line that it is on. */
  readonly frames: [line: number, reference: string][] = [];
  private line = "";
  private marker = "";
  private depth = 0;
  private size = 0;
  /** A table's row stays on one line. */
  private inRow = false;

  constructor(root: Element) {
    // Nothing behind a modal dialog can be used.
    this.element(root.querySelector(":modal") ?? root, "auto");
    this.flush();
    if (this.size > MOST_CHARACTERS)
      this.lines.push("[The page is too large; the rest is left out. Give a target.]");
  }

  private flush(): void {
    if (this.inRow) {
      this.line += " ";
      return;
    }
    const words = this.line && tidy(this.line, MOST_CHARACTERS);
    this.line = "";
    if (!words) return;
    this.size += words.length;
    this.lines.push(" ".repeat(this.depth) + this.marker + words);
    this.marker = "";
  }

  private children(element: Element, style: CSSStyleDeclaration, showsText: boolean): void {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    const keepsLines =
      element.localName === "pre" ||
      (element.localName === "code" && element.parentElement?.localName === "pre");
    const cursor =
      element.firstElementChild || element.shadowRoot || assigned.length > 0 ? style.cursor : "";
    const visit = (node: Node): void => {
      if (node instanceof Element) {
        if (!isFolded || node.localName === "summary") this.element(node, cursor);
      } else if (node instanceof Text && showsText && !isFolded) {
        for (const [index, part] of (keepsLines ? node.data.split("\n") : [node.data]).entries()) {
          if (index > 0) this.flush();
          this.line += part;
        }
      }
    };
    if (assigned.length > 0) assigned.forEach(visit);
    else
      for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling)
        visit(node);
  }

  private control(element: Element, role: string): void {
    const reference = referenceTo(element);
    this.line += `${this.line.endsWith("]") ? " " : ""}[${reference} ${describe(element, role)}]`;
    if (role !== "iframe") return;
    this.flush();
    this.frames.push([this.lines.length - (this.inRow ? 0 : 1), reference]);
  }

  /** Such as a tab's close button, or the field of a combobox. Their text is in its name already. */
  private controlsWithin(element: Element): void {
    if (!element.firstElementChild || element.localName === "select") return;
    for (const inner of element.querySelectorAll("a, button, input, select, textarea, [role]")) {
      const role = controlRole(inner);
      if (role && inner.checkVisibility({ visibilityProperty: true })) this.control(inner, role);
    }
  }

  private block(element: Element, inside: () => void): void {
    const tag = element.localName;
    const role = element.getAttribute("role") ?? "";
    const group = GROUP_ROLES.has(role) ? role : GROUP_TAGS.get(tag);
    this.flush();
    if (!this.inRow && (tag === "tr" || role === "row")) {
      this.inRow = true;
      inside();
      this.inRow = false;
    } else if (group && !this.inRow) {
      this.line = `${group} ${givenName(element)}`.trim().concat(":");
      this.flush();
      this.depth++;
      inside();
      this.flush();
      this.depth--;
    } else {
      if (!this.inRow && /^h[1-6]$/.test(tag)) this.marker = `${"#".repeat(Number(tag[1]))} `;
      inside();
    }
    this.flush();
  }

  private element(element: Element, outerCursor: string): void {
    if (this.size > MOST_CHARACTERS || element.getAttribute("aria-hidden") === "true") return;
    const style = getComputedStyle(element);
    const { display } = style;
    const tag = element.localName;
    const role = controlRole(element);
    // Pages hide these, and show a label in their place.
    const isStoodInFor =
      role === "file" ||
      (element instanceof HTMLInputElement &&
        display === "none" &&
        element.labels?.[0]?.checkVisibility());
    if ((display === "none" && !isStoodInFor) || tag === "noscript") return;
    const isVisible = style.visibility === "visible";
    const inside = (): void => {
      if (role) {
        if (isVisible || isStoodInFor) this.control(element, role);
        this.controlsWithin(element);
      } else if (tag === "img" || tag === "svg" || tag === "canvas" || tag === "video") {
        // A chart says what it shows in its labels.
        const labels = [...element.querySelectorAll("text")].map((label) => label.textContent);
        const name =
          givenName(element) || tidy(element.getAttribute("alt") ?? labels.join(" "), 1000);
        const isClickable = style.cursor === "pointer" && outerCursor !== "pointer";
        if (isVisible && (name || isClickable || tag === "canvas" || tag === "video"))
          this.line += ` [${referenceTo(element)} ${tag}${name && ` ${JSON.stringify(name)}`}] `;
      } else {
        const isClickable =
          element.hasAttribute("onclick") ||
          (style.cursor === "pointer" && outerCursor !== "pointer");
        if (isVisible && isClickable && tag !== "label")
          this.line += ` [${referenceTo(element)} clickable] `;
        // A label's words are its control's name already.
        this.children(
          element,
          style,
          isVisible && !(element instanceof HTMLLabelElement && element.control),
        );
      }
    };
    if (display === "table-cell" || element.getAttribute("role")?.endsWith("cell")) {
      this.line += "| ";
      inside();
      this.line += " ";
    } else if (
      tag !== "br" &&
      (display.startsWith("inline") || display === "contents" || display === "none")
    ) {
      inside();
    } else {
      this.block(element, inside);
    }
  }
}
