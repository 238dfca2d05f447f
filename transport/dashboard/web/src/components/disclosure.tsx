import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon";

interface Props {
  summary: ComponentChildren;
  actions?: ComponentChildren;
  startsOpen?: boolean;
  /** Rendered only while it is open. */
  children: ComponentChildren;
}

/** A row of a list that opens. */
export function Disclosure({ summary, actions, startsOpen = false, children }: Props) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <>
      <div class="row">
        <button
          type="button"
          class="disclosure grow"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          data-row
        >
          <Icon name={isOpen ? "down" : "right"} />
          {summary}
        </button>
        {actions}
      </div>
      {isOpen && children}
    </>
  );
}
