import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";

const COPIED_MS = 1500;

export interface ButtonProps {
  children?: ComponentChildren;
  /** The accessible name, where the text alone does not tell it from its neighbours. */
  label?: string;
  icon?: IconName;
  tone?: "primary" | "danger" | "quiet";
  type?: "button" | "submit";
  /** Unlike `disabled`, it keeps the focus. */
  busy?: boolean;
  disabled?: boolean;
  onClick?: (event: MouseEvent) => void;
}

export function Button({ children, label, icon, tone, type, busy, ...rest }: ButtonProps) {
  return (
    <button
      type={type ?? "button"}
      class={children ? "button" : "button square"}
      data-tone={tone}
      aria-label={label}
      aria-busy={busy}
      title={children ? undefined : label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Copyable({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);

  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }

  return (
    <div class="copyable">
      <code>{text}</code>
      <Button
        tone="quiet"
        icon={isCopied ? "check" : "copy"}
        label={isCopied ? "Copied" : `Copy ${label}`}
        onClick={copy}
      />
    </div>
  );
}
