import type { ComponentChildren } from "preact";

/** Gives the text of the field with that name; an unticked checkbox is empty. */
export type Fields = (name: string) => string;

interface Props {
  class?: string;
  label?: string;
  onSubmit: (fields: Fields, form: HTMLFormElement) => void;
  children: ComponentChildren;
}

export function Form({ label, onSubmit, ...rest }: Props) {
  return (
    <form
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""), event.currentTarget);
      }}
      {...rest}
    />
  );
}
