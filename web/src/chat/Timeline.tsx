import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { explain } from "../net/client";
import type { Chat } from "../state/chat";
import { keyOf } from "../state/messages";
import type { Outgoing } from "../state/outbox";
import type { Thread } from "../state/thread";
import type { Message } from "../types";
import { IconButton } from "../ui/Icon";
import { Problem, RetryButton } from "../ui/Notice";
import { attempt } from "../ui/Toast";
import { t } from "../words/words";
import { MessageView, Question } from "./Message";
import { Stretches } from "./Stretches";
import { useFollowing } from "./scrolling";

export function Timeline({ chat, thread }: { chat: Chat; thread: Thread }) {
  const messages = thread.messages.value;
  const unsent = thread.outbox.items.value;
  const run = thread.run.value;
  const { older } = thread.history.value;
  const speaker = chat.speaker.value;
  const { box, far, toBottom } = useFollowing(messages[0] && keyOf(messages[0]));
  const newestUnsent = unsent.at(-1)?.message.id;
  useLayoutEffect(() => {
    if (newestUnsent) toBottom();
  }, [newestUnsent]);

  const { kind } = chat.surface;
  const stranger = chat.stranger.value;
  const senders = useMemo(() => sendersByTurn(messages), [messages]);
  const view = (message: Message) => {
    const sender = senders.get(message.runId ?? "") ?? message.sender;
    // A turn that another client sent has no sender, and no run of ours.
    const elsewhere = kind === "operator" && !message.runId;
    const mine = sender ? sender.id === chat.userId : !stranger && !elsewhere;
    const asker = mine ? t("You") : (sender?.name ?? sender?.id ?? stranger ?? t("Another client"));
    return (
      <MessageView
        key={keyOf(message)}
        message={message}
        name={message.role === "user" ? asker : speaker}
        kind={kind}
        run={message === run?.placeholder ? run : undefined}
        thread={mine ? thread : undefined}
        recall={thread.recall}
      />
    );
  };
  return (
    <div class="timeline-frame" data-busy={Boolean(run) || unsent.some((item) => !item.refusal)}>
      {/* biome-ignore lint/a11y: it scrolls. A log would be read out at every delta. */}
      <div class="timeline" ref={box} role="region" aria-label={t("Messages")} tabIndex={0}>
        <div class="messages">
          {older && <Older key={older} thread={thread} box={box} />}
          <Stretches messages={messages}>{view}</Stretches>
          {unsent.map((item) => (
            <Unsent key={item.message.id} item={item} thread={thread} />
          ))}
        </div>
      </div>
      {far && (
        <IconButton class="jump" icon="down" label={t("Go to the latest")} onClick={toBottom} />
      )}
    </div>
  );
}

function sendersByTurn(messages: Message[]) {
  const questions = messages.filter(({ role, runId }) => role === "user" && runId);
  return new Map(questions.map(({ runId, sender }) => [runId, sender]));
}

/** Loads the page before the first message as the reader comes near it. */
function Older({ thread, box }: { thread: Thread; box: RefObject<HTMLElement | null> }) {
  const marker = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState("");
  useEffect(() => {
    if (problem || !marker.current) return;
    const near = new IntersectionObserver(
      (entries) => {
        if (!entries.at(-1)?.isIntersecting) return;
        near.disconnect();
        thread.loadOlder().catch((error) => setProblem(explain(error)));
      },
      { root: box.current, rootMargin: "800px" },
    );
    near.observe(marker.current);
    return () => near.disconnect();
  }, [problem]);
  return (
    <div class="older" ref={marker}>
      {problem ? (
        <Problem message={problem}>
          <RetryButton onClick={() => setProblem("")} />
        </Problem>
      ) : (
        <p class="state">{t("Loading older messages…")}</p>
      )}
    </div>
  );
}

function Unsent({ item, thread }: { item: Outgoing; thread: Thread }) {
  return (
    <Question message={item.message} name={t("You")}>
      {item.refusal ? (
        <Problem message={item.refusal}>
          <RetryButton onClick={() => thread.outbox.retry(item)} />
          <button type="button" class="button small" onClick={() => attempt(thread.edit(item))}>
            {t("Edit")}
          </button>
        </Problem>
      ) : (
        <p class="state">
          <span class="spinner" />
          {item.waiting ? t("No connection. This is sent as soon as it is back.") : t("Sending…")}
        </p>
      )}
    </Question>
  );
}
