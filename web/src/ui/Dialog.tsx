import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain } from "../net/client";
import { IconButton } from "./Icon";
import { Problem } from "./Notice";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal, open for as long as it is drawn. The browser traps the focus and gives it back. */
export function Dialog({ title, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    const first = element?.querySelector<HTMLElement>("input, select");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-labelledby={heading} onClose={onClose}>
      <div class="dialog-head">
        <h2 id={heading} dir="auto">
          {title}
        </h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}

interface FormProps extends Props {
  verb: string;
  danger?: boolean;
  onSubmit(): Promise<unknown>;
}

/** Closes when its action succeeds, and shows the reason when it does not. */
export function FormDialog({ verb, danger, onSubmit, children, ...dialog }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    setBusy(true);
    onSubmit().then(dialog.onClose, (error) => {
      setProblem(explain(error));
      setBusy(false);
    });
  };
  return (
    <Dialog {...dialog}>
      <form class="stack" onSubmit={submit}>
        {children}
        {problem && <Problem message={problem} />}
        <div class="row end">
          <button type="button" class="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button type="submit" class={`button ${danger ? "danger" : "primary"}`} disabled={busy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function DeleteDialog(props: { name: string } & Pick<FormProps, "onClose" | "onSubmit">) {
  const { name, ...actions } = props;
  return (
    <FormDialog title="Delete this conversation?" verb="Delete" danger {...actions}>
      <p>
        <strong>
          <bdi>{name}</bdi>
        </strong>{" "}
        and all its messages are removed for good.
      </p>
    </FormDialog>
  );
}
