import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Icon } from "./icon";

interface ControlProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

export function Switch({ label, value, onChange }: ControlProps<boolean>) {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={value}
      onClick={() => onChange(!value)}
    />
  );
}

/** Each value, and the words that stand for it. */
export type Choices = Record<string, string>;

function Options({ choices, initial }: { choices: Choices; initial?: string }) {
  return (
    <>
      {Object.entries(choices).map(([value, words]) => (
        <option key={value} value={value} selected={value === initial}>
          {words}
        </option>
      ))}
    </>
  );
}

export function choicesOf(values: readonly string[], wordsFor = (value: string) => value): Choices {
  return Object.fromEntries(values.map((value) => [value, wordsFor(value)]));
}

type ChoiceProps = ControlProps<string> & { choices: Choices };

export function Select({ label, value, choices, onChange }: ChoiceProps) {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <Options choices={choices} />
    </select>
  );
}

export function Segments({ label, value, choices, onChange }: ChoiceProps) {
  return (
    <fieldset class="segments" aria-label={label}>
      {Object.entries(choices).map(([choice, words]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
        >
          {words}
        </button>
      ))}
    </fieldset>
  );
}

export function Search({ label, value, onChange }: ControlProps<string>) {
  return (
    <div class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {!value && <kbd>/</kbd>}
    </div>
  );
}

interface FieldProps {
  label: string;
  name: string;
  hint?: ComponentChildren;
  initial?: string;
  placeholder?: string;
  required?: boolean;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a drop-down list. */
  choices?: Choices;
  look?: "mono" | "masked";
}

/** A field of a `Form`, which reads its value on submission. */
export function Field({ label, hint, initial, rows, choices, look, ...rest }: FieldProps) {
  const id = useId();
  const shared = { id, class: look, "aria-describedby": hint ? `${id}-hint` : undefined, ...rest };
  const typed = { ...shared, defaultValue: initial, autocomplete: "off", spellcheck: false };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {choices && (
        <select {...shared}>
          <Options choices={choices} initial={initial} />
        </select>
      )}
      {!choices && (rows ? <textarea rows={rows} {...typed} /> : <input type="text" {...typed} />)}
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Checkbox(props: { label: string; name: string; initial?: boolean }) {
  return (
    <label class="cluster nowrap">
      <input type="checkbox" name={props.name} defaultChecked={props.initial} />
      {props.label}
    </label>
  );
}
