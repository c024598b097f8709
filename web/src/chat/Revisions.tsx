// Editing a question, and going between its versions.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Thread } from "../state/thread";
import type { Message } from "../types";
import { IconButton } from "../ui/Icon";
import { isEnter } from "../ui/keys";
import { attempt } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { t } from "../words/words";

interface Props {
  text: string;
  autoFocus: boolean;
  /** Null closes the editor. */
  onChange(text: string | null): void;
  onSend(text: string): void;
}

export function Editor({ text, autoFocus, onChange, onSend }: Props) {
  const input = useRef<HTMLTextAreaElement>(null);
  const onClose = () => onChange(null);
  useLayoutEffect(() => {
    if (autoFocus) input.current?.focus();
  }, []);
  const send = (event: Event) => {
    event.preventDefault();
    if (!input.current?.value.trim()) return;
    onSend(input.current.value);
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isEnter(event)) send(event);
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    onClose();
  };
  return (
    <form class="message editor" onSubmit={send}>
      <textarea
        ref={input}
        rows={3}
        dir={directionOf(text)}
        aria-label={t("Edit message")}
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="row end wrap">
        <small class="grow">{t("The earlier version is kept.")}</small>
        <button type="button" class="button small" onClick={onClose}>
          {t("Cancel")}
        </button>
        <button type="submit" class="button small primary" disabled={!text.trim()}>
          {t("Save and send")}
        </button>
      </div>
    </form>
  );
}

export function Versions({ message, thread }: { message: Message; thread: Thread }) {
  const { versions } = message;
  const at = thread.versionOf(message);
  if (versions.length < 2 || at < 0) return null;
  const step = (version: string | undefined) => ({
    class: "small when-idle",
    "aria-disabled": !version,
    onClick: () => version && attempt(thread.showVersion(version)),
  });
  return (
    <p class="state versions">
      <IconButton icon="back" label={t("Previous version")} {...step(versions[at - 1])} />
      {t("{number} of {count}", { number: at + 1, count: versions.length })}
      <IconButton icon="chevron" label={t("Next version")} {...step(versions[at + 1])} />
    </p>
  );
}
