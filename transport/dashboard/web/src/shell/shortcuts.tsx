import { useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../components/button";
import { Dialog } from "../components/dialog";
import { PAGES } from "./pages";
import { go } from "./route";

const CHORD_MS = 1500;

const KEYS: [string, string[]][] = [
  ["Next row", ["j"]],
  ["Previous row", ["k"]],
  ["Search", ["/"]],
  ["Leave a terminal", ["Ctrl", "]"]],
  ["This help", ["?"]],
  ...PAGES.map(({ title, key }): [string, string[]] => [`Go to ${title}`, ["g", key]]),
];

function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + step]?.focus();
}

function focusSearch(): void {
  const field = () => document.querySelector<HTMLElement>("input[type=search]");
  if (field()) {
    field()?.focus();
    return;
  }
  addEventListener("hashchange", () => setTimeout(() => field()?.focus()), { once: true });
  go("audit");
}

function isForShortcuts({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isTyping = target instanceof Element && target.closest("input, textarea, select, dialog");
  return !(isTyping || ctrlKey || metaKey || altKey);
}

/** Handles the keys, and gives the button and the dialog that list them. */
export function Shortcuts() {
  const [showsHelp, setShowsHelp] = useState(false);

  useLayoutEffect(() => {
    let chordEnds = 0;
    const actions: Record<string, (event: KeyboardEvent) => void> = {
      g: ({ timeStamp }) => {
        chordEnds = timeStamp + CHORD_MS;
      },
      j: () => focusRow(1),
      k: () => focusRow(-1),
      "/": focusSearch,
      "?": () => setShowsHelp(true),
    };
    function onKey(event: KeyboardEvent) {
      if (!isForShortcuts(event)) return;
      const page = event.timeStamp < chordEnds && PAGES.find(({ key }) => key === event.key);
      chordEnds = 0;
      const action = page ? () => go(page.path) : actions[event.key];
      if (!action) return;
      event.preventDefault();
      action(event);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <>
      <Button
        tone="quiet"
        icon="keyboard"
        label="Keyboard shortcuts"
        onClick={() => setShowsHelp(true)}
      />
      {showsHelp && (
        <Dialog title="Keyboard shortcuts" onClose={() => setShowsHelp(false)}>
          <dl class="shortcuts">
            {KEYS.map(([meaning, keys]) => (
              <div key={meaning}>
                <dt>{meaning}</dt>
                <dd>
                  {keys.map((key, place) => (
                    <kbd key={place}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
