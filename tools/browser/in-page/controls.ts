/** Roles, names and states of what can be acted on. */

const CONTROL_ROLES = new Set(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option textbox searchbox combobox slider spinbutton".split(
    " ",
  ),
);
const INPUT_ROLES: Record<string, string> = {
  text: "textbox",
  search: "textbox",
  email: "textbox",
  url: "textbox",
  tel: "textbox",
  submit: "button",
  reset: "button",
  image: "button",
  range: "slider",
};
const TAG_ROLES: Record<string, string> = {
  button: "button",
  summary: "button",
  select: "select",
  textarea: "textbox",
  iframe: "iframe",
  frame: "iframe",
};
const MOST_OPTIONS = 12;

export function tidy(text: string | null | undefined, most = 200): string {
  const words = (text ?? "").replace(/\s+/g, " ").trim();
  return words.length > most ? `${words.slice(0, most)}…` : words;
}

export function shownText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: what is hidden must be left out
  return element instanceof HTMLElement ? element.innerText : (element.textContent ?? "");
}

export function controlRole(element: Element): string | undefined {
  const given = element.getAttribute("role");
  if (given && CONTROL_ROLES.has(given)) return given;
  if (element.localName === "a") return element.hasAttribute("href") ? "link" : undefined;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? element.type;
  const isEditor =
    element.hasAttribute("contenteditable") && (element as HTMLElement).isContentEditable;
  return isEditor
    ? "textbox"
    : Object.hasOwn(TAG_ROLES, element.localName)
      ? TAG_ROLES[element.localName]
      : undefined;
}

function textOf(element: Element): string {
  const text = element.childElementCount > 0 ? shownText(element) : element.textContent;
  if (text?.trim()) return text;
  const inner = element.querySelector("[alt], [aria-label], title, slot");
  if (inner instanceof HTMLSlotElement)
    return inner
      .assignedNodes()
      .map((node) => node.textContent)
      .join("");
  return (
    inner?.getAttribute("alt") ?? inner?.getAttribute("aria-label") ?? inner?.textContent ?? ""
  );
}

export function givenName(element: Element): string {
  const root = element.getRootNode() as Document;
  const labels = element
    .getAttribute("aria-labelledby")
    ?.split(/\s+/)
    .map((id) => root.getElementById(id)?.textContent);
  return tidy(labels?.join(" ")) || tidy(element.getAttribute("aria-label"));
}

function isField(
  element: Element,
): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement {
  return ["input", "textarea", "select"].includes(element.localName);
}

function labelOf(field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement): string {
  if (["submit", "reset", "button"].includes(field.type)) return field.value || field.type;
  const nodes = [...(field.labels ?? [])].flatMap((label) => [...label.childNodes]);
  return nodes
    .filter((node) => !node.contains(field))
    .map((node) => node.textContent)
    .join("");
}

function nameOf(element: Element, role: string): string {
  const own = isField(element) ? labelOf(element) : role === "textbox" ? "" : textOf(element);
  const hints = ["placeholder", "alt", "title", "name"].map((name) => element.getAttribute(name));
  return givenName(element) || tidy([own, ...hints].find((words) => words?.trim()));
}

function shownValue(element: Element, role: string): string {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (!isField(element))
    return role === "textbox" ? shownText(element) : (element.getAttribute("aria-valuenow") ?? "");
  if (element.type === "password") return element.value && "•••";
  if (element.type === "file")
    return [...((element as HTMLInputElement).files ?? [])].map(({ name }) => name).join(", ");
  return ["button", "checkbox", "radio", "switch"].includes(role) ? "" : element.value;
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled, [aria-disabled="true"]');
}

/** What follows the reference, as in `checkbox "Remember me" checked`. */
export function describe(element: Element, role: string): string {
  const [name, value] = [nameOf(element, role), tidy(shownValue(element, role), 500)];
  const words = [role, name && JSON.stringify(name), value && `= ${JSON.stringify(value)}`];
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].map(({ label }) => tidy(label, 60));
    words.push(
      `of ${labels.slice(0, MOST_OPTIONS).join("|")}${labels.length > MOST_OPTIONS ? `|… (${labels.length})` : ""}`,
    );
  }
  if (element instanceof HTMLInputElement && element.checked) words.push("checked");
  if (element.localName === "summary" && element.parentElement?.hasAttribute("open"))
    words.push("expanded");
  for (const state of ["checked", "selected", "pressed", "expanded", "invalid"]) {
    if (element.getAttribute(`aria-${state}`) === "true") words.push(state);
  }
  if (isField(element) && element.matches(":user-invalid"))
    words.push(`invalid: ${element.validationMessage}`);
  if (isDisabled(element)) words.push("disabled");
  return words.filter(Boolean).join(" ");
}
