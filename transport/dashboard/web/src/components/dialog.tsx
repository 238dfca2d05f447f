import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../lib/use-action";
import { Button, type ButtonProps } from "./button";
import { type Fields, Form } from "./form";
import { ErrorNotice } from "./notice";

interface DialogProps {
  title: string;
  wide?: boolean;
  /** By default the first field, if there is one. Never the button that goes ahead. */
  initialFocus?: "close";
  onClose: () => void;
  children?: ComponentChildren;
}

export function Dialog({ title, wide, initialFocus, onClose, children }: DialogProps) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const element = dialog.current;
    element?.showModal();
    if (!initialFocus) element?.querySelector<HTMLElement>("input[type=text], textarea")?.focus();
    return () => {
      // After Escape the browser has given the focus back, and it may have moved on since.
      if (!element?.open) return;
      element.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : undefined} aria-labelledby={id} onClose={onClose}>
      <div class="stack">
        <div class="cluster nowrap">
          <h2 id={id} class="grow">
            {title}
          </h2>
          <Button tone="quiet" icon="close" label="Close" onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The words on the button that goes ahead. */
  confirm: string;
  danger?: boolean;
  /** A button in place of Cancel. */
  alternative?: ComponentChildren;
  /** The dialog closes when this succeeds, and shows the error when it fails. */
  onSubmit: (fields: Fields) => Promise<unknown>;
}

export function FormDialog(props: FormDialogProps) {
  const { confirm, danger, alternative, onSubmit, children, ...dialog } = props;
  const action = useAction();
  return (
    <Dialog {...dialog}>
      <Form
        class="stack"
        onSubmit={(fields) => action.run(() => onSubmit(fields).then(dialog.onClose))}
      >
        {children}
        <ErrorNotice error={action.error} />
        <div class="cluster end">
          {alternative ?? <Button onClick={dialog.onClose}>Cancel</Button>}
          <Button type="submit" tone={danger ? "danger" : "primary"} busy={action.busy}>
            {confirm}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

type DialogButtonProps = Omit<FormDialogProps, "onClose"> &
  Pick<ButtonProps, "label" | "icon" | "tone"> & { text?: string };

/** A button that asks, in a dialog, before it acts. */
export function DialogButton({ text, label, icon, tone, ...dialog }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button label={label} icon={icon} tone={tone} onClick={() => setOpen(true)}>
        {text}
      </Button>
      {isOpen && <FormDialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
