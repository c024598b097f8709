import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { Thread } from "../state/thread";
import { useSettled } from "../ui/guards";
import { IconButton } from "../ui/Icon";
import { isEnter } from "../ui/keys";
import { Problem } from "../ui/Notice";
import { attempt } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { plural, t } from "../words/words";
import { Attached } from "./Attachments";
import { Choices } from "./Choices";
import { useCompletion } from "./completion";
import { useAnswerCode } from "./Message";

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
  // Stop appears where Send was, and a double tap must not press both.
  const stoppable = useSettled(run?.placeholder.runId ?? run?.placeholder.id ?? "");
  const completion = useCompletion(chat);
  // Fetched while the question is typed, so that its answer need not wait.
  useAnswerCode(text !== "");
  const disabled = Boolean(outage || thread.problem.value?.missing);
  const sendable = (written: string) =>
    !disabled && written.trim() !== "" && excessOf(written, mostChars) <= 0;
  const ready = sendable(text);
  const excess = excessOf(text, mostChars);
  const problems = [...draft.refusals.value];
  if (excess > 0) problems.push(tooLong(excess));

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
    // Not `ready`: a text expander or a scanner can press Enter before its text is drawn.
    if (sendable(draft.text.value)) thread.send();
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!completion.handle(event) && isEnter(event)) send(event);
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
    if (run && stoppable) attempt(run.stop());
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
        <ul class="attachments" aria-label={t("Files to send")}>
          {files.map((file, index) => (
            <Attached key={index} file={file} onRemove={() => draft.detach(file)} />
          ))}
        </ul>
      )}
      {completion.view}
      <textarea
        ref={input}
        rows={1}
        dir={directionOf(text)}
        aria-label={t("Message")}
        enterkeyhint="send"
        placeholder={placeholder(chat, disabled, files.length)}
        disabled={disabled}
        value={text}
        onInput={(event) => {
          draft.text.value = event.currentTarget.value;
        }}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        {...completion.aria}
      />
      <fieldset class="composer-bar" disabled={disabled}>
        {fileLimits && (
          <>
            <IconButton
              icon="attach"
              label={t("Attach files")}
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
        {catalog && <Choices chat={chat} catalog={catalog} />}
      </fieldset>
      <div class="composer-actions">
        {run && (
          <IconButton
            class="round stop"
            icon="stop"
            label={t("Stop")}
            disabled={run.stopping.value}
            aria-disabled={!stoppable}
            onClick={stop}
          />
        )}
        {(!run || ready) && (
          <IconButton
            class="round send"
            type="submit"
            icon="up"
            label={t("Send")}
            disabled={!ready}
          />
        )}
      </div>
    </form>
  );
}

/** The server counts code points, of which a string has at most `length`. */
const excessOf = (text: string, most: number) => (text.length > most ? [...text].length - most : 0);

const tooLong = (excess: number) =>
  plural(
    excess,
    "The message is {count} character too long.",
    "The message is {count} characters too long.",
  );

function placeholder(chat: Chat, disabled: boolean, files: number): string {
  if (disabled) return t("Messages cannot be sent now");
  if (files) return t("Add a message to send with this");
  return chat.surface.kind === "concierge"
    ? t("Ask a question")
    : t("Message {name}", { name: chat.speaker.value });
}
