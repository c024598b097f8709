import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { Draft } from "../state/draft";
import type { Thread } from "../state/thread";
import type { Catalog } from "../types";
import { formatNumber } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Problem } from "../ui/Notice";
import { attempt } from "../ui/Toast";
import { Attached } from "./Attachments";

interface Props {
  chat: Chat;
  thread: Thread;
  mostChars: number;
  autoFocus: boolean;
  /** More controls for the bar under the text. */
  children?: ComponentChildren;
}

export function Composer({ chat, thread, mostChars, autoFocus, children }: Props) {
  const { draft } = thread;
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const { outage, fileLimits, catalog } = chat.service.value ?? {};
  const text = draft.text.value;
  const files = draft.files.value;
  const run = thread.run.value;
  const disabled = Boolean(outage || thread.problem.value?.missing);
  // The server counts code points, of which a string has at most `length`.
  const excess = text.length > mostChars ? [...text].length - mostChars : 0;
  const ready = !disabled && excess <= 0 && text.trim() !== "";
  const problems = [...draft.refusals.value];
  if (excess > 0) problems.push(`The message is ${formatNumber(excess)} characters too long.`);

  useLayoutEffect(() => {
    const element = input.current;
    if (!element || CSS.supports("field-sizing", "content")) return;
    element.style.height = "auto";
    element.style.height = `${element.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => {
    // On a phone the keyboard would cover what the reader came for.
    if (autoFocus && !matchMedia("(pointer: coarse)").matches) input.current?.focus();
  }, [autoFocus]);

  const send = (event: Event) => {
    event.preventDefault();
    if (ready) thread.send();
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // Enter also accepts an input method's candidate. Safari marks that only with code 229.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !composing) send(event);
  };
  const onPaste = (event: ClipboardEvent) => {
    const pasted = event.clipboardData;
    // Spreadsheets and word processors add a picture of the text that was copied.
    const isText = pasted?.types.includes("text/html") && pasted.getData("text/plain");
    if (!fileLimits || !pasted?.files.length || isText) return;
    event.preventDefault();
    draft.attach([...pasted.files], fileLimits);
  };
  const stop = () => {
    if (run) attempt(run.stop());
    input.current?.focus();
  };

  return (
    <form class="composer" data-disabled={disabled} onSubmit={send}>
      {problems.length > 0 && (
        <div class="stack tight" role="alert">
          {problems.map((message) => (
            <Problem key={message} message={message} />
          ))}
        </div>
      )}
      {files.length > 0 && (
        <ul class="attachments" aria-label="Files to send">
          {files.map((file, index) => (
            <Attached key={index} file={file} onRemove={() => draft.detach(file)} />
          ))}
        </ul>
      )}
      <textarea
        ref={input}
        rows={1}
        dir="auto"
        aria-label="Message"
        enterkeyhint="send"
        placeholder={placeholder(chat, disabled, files.length)}
        disabled={disabled}
        value={text}
        onInput={(event) => {
          draft.text.value = event.currentTarget.value;
        }}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <fieldset class="composer-bar" disabled={disabled}>
        {fileLimits && (
          <>
            <IconButton
              icon="attach"
              label="Attach files"
              onClick={() => picker.current?.click()}
            />
            <input
              ref={picker}
              type="file"
              multiple
              hidden
              onChange={({ currentTarget }) => {
                draft.attach([...(currentTarget.files ?? [])], fileLimits);
                currentTarget.value = "";
              }}
            />
          </>
        )}
        {children}
        {catalog && !thread.id.value && <Choices catalog={catalog} draft={draft} />}
      </fieldset>
      <div class="composer-actions">
        {run && (
          <IconButton
            class="round stop"
            icon="stop"
            label="Stop"
            disabled={run.stopping.value}
            onClick={stop}
          />
        )}
        {(!run || ready) && (
          <IconButton class="round send" type="submit" icon="up" label="Send" disabled={!ready} />
        )}
      </div>
    </form>
  );
}

function placeholder(chat: Chat, disabled: boolean, files: number): string {
  if (disabled) return "Messages cannot be sent now";
  if (files) return "Add a message to send with this";
  return chat.surface.kind === "concierge" ? "Ask a question" : `Message ${chat.speaker.value}`;
}

/** The agent and model of a chat that has not begun. */
function Choices({ catalog: { agents, models }, draft }: { catalog: Catalog; draft: Draft }) {
  const choice = draft.choice.value;
  const choose =
    (field: "agentId" | "model") =>
    ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
      draft.choice.value = { ...choice, [field]: currentTarget.value || undefined };
    };
  return (
    <>
      {agents.length > 1 && (
        <select
          class="pill"
          aria-label="Agent"
          value={choice.agentId ?? agents[0]?.id}
          onChange={choose("agentId")}
        >
          {agents.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      )}
      {models.length > 1 && (
        <select
          class="pill"
          aria-label="Model"
          value={choice.model ?? ""}
          onChange={choose("model")}
        >
          <option value="">Default model</option>
          {models.map(({ id, name, provider }) => (
            <option key={`${provider}/${id}`} value={`${provider}/${id}`}>
              {name} ({provider})
            </option>
          ))}
        </select>
      )}
    </>
  );
}
