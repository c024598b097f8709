import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { Thread } from "../state/thread";
import type { Me, Message } from "../types";
import { Icon } from "../ui/Icon";
import { Blank, Hint, Loading, Problem, RetryButton } from "../ui/Notice";
import { attempt } from "../ui/Toast";
import { errorText } from "../words/errors";
import { t } from "../words/words";
import { Composer } from "./Composer";
import { useAnswerCode } from "./Message";
import { Questions } from "./Questions";
import { Timeline } from "./Timeline";

const ANNOUNCED_CHARS = 1_000;

interface Props {
  chat: Chat;
  me: Me;
  autoFocus?: boolean;
  /** Cards that stand over the composer. */
  cards?: ComponentChildren;
  /** More controls for the composer. */
  controls?: ComponentChildren;
  /** The agent waits for an answer. */
  onAsked?(): void;
}

/** The open conversation and its composer, on every surface. */
export function Conversation({ chat, me, autoFocus = true, cards, controls, onAsked }: Props) {
  const thread = chat.thread.value;
  const { outage, fileLimits } = chat.service.value ?? {};
  const [dropping, setDropping] = useState(false);
  const messages = thread.messages.value;
  const begun = messages.length + thread.outbox.items.value.length > 0;
  // Stored answers wait for their code, so that the timeline does not grow under the reader.
  const answerCode = useAnswerCode(begun || thread.id.value !== null);
  const waiting = answerCode === undefined && messages.some(isWrittenAnswer);
  const info = thread.info.value;
  const stranger = chat.stranger.value;
  const readOnly = stranger && chat.surface.kind !== "operator";

  // Always claimed: a file that the browser is left to handle replaces the page.
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const limits = outage ? null : fileLimits;
    event.dataTransfer.dropEffect = limits ? "copy" : "none";
    setDropping(Boolean(limits) && event.type === "dragover");
    if (limits && event.type === "drop") thread.draft.attach([...event.dataTransfer.files], limits);
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the composer's button does the same.
    <div class="conversation" onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
      {begun && !waiting ? (
        <Timeline key={thread} chat={chat} thread={thread} />
      ) : (
        <div class="opening">
          {waiting ? (
            <Loading />
          ) : (
            <Opening chat={chat} thread={thread} suggestions={me.suggestions} />
          )}
        </div>
      )}
      <div class="dock">
        {begun && outage && (
          <p class="banner warn" role="alert">
            <Icon name="plug" />
            <span>
              <strong>{outage.title}</strong>
              <br />
              <Hint text={outage.detail} />
            </span>
          </p>
        )}
        {stranger && (
          <p class="banner">
            <Icon name={readOnly ? "lock" : "chat"} />
            {readOnly
              ? t("This conversation belongs to {name}. You can only read it.", { name: stranger })
              : t("This chat belongs to {name}, who sees what you send here.", { name: stranger })}
          </p>
        )}
        {info?.archived && !readOnly && (
          <p class="banner">
            <Icon name="archive" />
            <span class="grow">
              {t("This chat is archived.")}{" "}
              {!chat.surface.restore && t("A new message reopens it.")}
            </span>
            {chat.surface.restore && (
              <button type="button" class="link" onClick={() => attempt(chat.restore(info))}>
                {t("Restore")}
              </button>
            )}
          </p>
        )}
        {cards}
        <Questions chat={chat} onNew={onAsked} />
        {!readOnly && (
          <Composer
            key={thread}
            chat={chat}
            thread={thread}
            mostChars={me.messageChars}
            autoFocus={autoFocus}
          >
            {controls}
          </Composer>
        )}
        {me.notice && <p class="notice">{me.notice}</p>}
      </div>
      {dropping && <div class="drop-zone">{t("Drop files to attach them")}</div>}
      <p class="unseen" aria-live="polite" aria-atomic="true">
        {announcement(thread.finished.value, chat.speaker.value)}
      </p>
    </div>
  );
}

const isWrittenAnswer = ({ role, content }: Message) => role === "assistant" && content !== "";

/** What stands in for the timeline while it has no messages. */
function Opening(props: { chat: Chat; thread: Thread; suggestions: string[] }) {
  const { chat, thread, suggestions } = props;
  const outage = chat.service.value?.outage;
  const problem = thread.problem.value;
  const refresh = () => attempt(chat.refresh());
  if (outage) {
    return (
      <Blank icon="plug" {...outage}>
        <button type="button" class="button" onClick={refresh}>
          {t("Check again")}
        </button>
      </Blank>
    );
  }
  if (problem?.missing) {
    return (
      <Blank
        icon="search"
        title={t("No such chat")}
        detail={t("It was deleted, or it is someone else's.")}
      >
        <button type="button" class="button" onClick={() => chat.open(null)}>
          {t("Start a new chat")}
        </button>
      </Blank>
    );
  }
  if (problem) {
    return (
      <Problem message={problem.message}>
        <RetryButton onClick={refresh} />
      </Problem>
    );
  }
  if (!thread.loaded.value) return <Loading />;
  if (chat.surface.kind !== "concierge") {
    const detail = t("Write a message below. You can drop or paste files too.");
    return (
      <Blank
        icon="chat"
        title={t("Chat with {name}", { name: chat.speaker.value })}
        detail={detail}
      />
    );
  }
  const detail = t("Answers come from the data that you may see, and name their sources.");
  return (
    <Blank icon="bell" title={t("What would you like to know?")} detail={detail}>
      <div class="suggestions">
        {suggestions.map((text) => (
          <button key={text} type="button" onClick={() => thread.ask(text)}>
            <bdi class="grow">{text}</bdi>
            <Icon name="chevron" />
          </button>
        ))}
      </div>
    </Blank>
  );
}

/** The one thing that a screen reader says for a reply, when it has ended. */
function announcement(reply: Message | null, speaker: string): string {
  if (!reply) return "";
  if (reply.status === "stopped") return t("The reply was stopped.");
  if (reply.error) return `${t("The reply failed.")} ${errorText(reply.error)}`;
  const words = reply.content.slice(0, ANNOUNCED_CHARS).replace(/[*`#|]+|-{3,}/g, "");
  return t("{name} replied: {text}", { name: speaker, text: words });
}
