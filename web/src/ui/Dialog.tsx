import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain } from "../net/client";
import { directionOf } from "../words/direction";
import { t } from "../words/words";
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
    const first = element?.querySelector<HTMLElement>("input, select, textarea");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-labelledby={heading} onClose={onClose}>
      <div class="dialog-head">
        <h2 id={heading} dir={directionOf(title)} tabIndex={-1}>
          {title}
        </h2>
        <IconButton icon="close" label={t("Close")} onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}

interface FormProps extends Props {
  verb: string;
  danger?: boolean;
  onSubmit(fields: FormData): Promise<unknown>;
}

/** Closes when its action succeeds, and shows the reason when it does not. */
export function FormDialog({ verb, danger, onSubmit, children, ...dialog }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    setBusy(true);
    onSubmit(new FormData(event.currentTarget as HTMLFormElement)).then(dialog.onClose, (error) => {
      setProblem(explain(error));
      setBusy(false);
    });
  };
  return (
    <Dialog {...dialog}>
      <form class="stack" onSubmit={submit}>
        {children}
        {problem && <Problem message={problem} />}
        <div class="row end dialog-foot">
          <button type="button" class="button" onClick={dialog.onClose}>
            {t("Cancel")}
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
    <FormDialog title={t("Delete this conversation?")} verb={t("Delete")} danger {...actions}>
      <p>{t("“{name}” and all its messages are removed for good.", { name })}</p>
    </FormDialog>
  );
}
