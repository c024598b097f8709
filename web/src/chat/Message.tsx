import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Sources } from "../data/Sources";
import { isUnfinished, keyOf, type Reply } from "../state/messages";
import type { Recall } from "../state/recall";
import type { LiveRun } from "../state/run";
import type { Thread } from "../state/thread";
import type { Kind } from "../surfaces/surface";
import type { Message } from "../types";
import { CopyButton } from "../ui/CopyButton";
import { formatList, formatMoment, formatTime } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";
import { useKept } from "../ui/kept";
import { onDemand } from "../ui/lazy";
import { memo } from "../ui/memo";
import { Problem, RetryButton } from "../ui/Notice";
import { attempt } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { errorText } from "../words/errors";
import { msg, t } from "../words/words";
import { Attachments } from "./Attachments";
import { GivenRating, Rating } from "./Rating";
import { Editor, Versions } from "./Revisions";
import { SentContext } from "./SentContext";

const PHASES = {
  queued: msg("Waiting for its turn…"),
  preparing: msg("Preparing…"),
  thinking: msg("Thinking…"),
  retrying: msg("Trying the model again…"),
  reconnecting: msg("Reconnecting to the agent…"),
};

export const useAnswerCode = onDemand(() => import("./AnswerBody"));

interface Props {
  message: Message;
  /** Who wrote it. */
  name: string;
  kind: Kind;
  run?: LiveRun;
  /** Absent where the message is only read: it is not of the reader's own turn. */
  thread?: Thread;
  recall?: Recall;
}

export const MessageView = memo((props: Props) => (
  <>
    {props.message.freshStart && (
      <p class="state fresh-start">{t("The agent remembers nothing from before this line.")}</p>
    )}
    {props.message.role === "assistant" ? <Answer {...props} /> : <Asked {...props} />}
  </>
));

function Asked(props: Props) {
  const { message, name, thread } = props;
  const [edited, setEdited] = useKept<string>(`edit:${keyOf(message)}`);
  // An edit that was left earlier comes back without taking the focus.
  const [pressed, setPressed] = useState(false);
  if (edited !== null && thread) {
    const send = (text: string) => thread.revise(message, text);
    return <Editor text={edited} autoFocus={pressed} onChange={setEdited} onSend={send} />;
  }
  const edit = thread?.canRevise(message) && (
    <IconButton
      class="small when-idle"
      icon="edit"
      label={t("Edit message")}
      onClick={() => {
        setPressed(true);
        setEdited(thread.textOf(message));
      }}
    />
  );
  return (
    <Question message={message} name={name} controls={edit}>
      {message.status === "queued" && (
        <p class="state">
          <Icon name="clock" />
          {t("Queued")}
          {thread && (
            <button type="button" class="link" onClick={() => attempt(thread.cancel(message))}>
              {t("Cancel")}
            </button>
          )}
        </p>
      )}
      {thread && <Versions message={message} thread={thread} />}
      <Ending {...props} />
    </Question>
  );
}

interface Signed {
  message: Message;
  name: string;
  /** More buttons beside the name. */
  controls?: ComponentChildren;
}

export function Question({ children, ...signed }: Signed & { children: ComponentChildren }) {
  const { message } = signed;
  return (
    <article class="message user" data-status={message.status}>
      <Byline {...signed} />
      <Attachments files={message.attachments} />
      <p class="bubble" dir={directionOf(message.content)}>
        {message.content}
      </p>
      {message.context && <SentContext context={message.context} />}
      {children}
    </article>
  );
}

function Answer(props: Props) {
  const { run, name, kind, thread, recall } = props;
  const reply: Reply = run ? run.reply.value : props.message;
  const live = isUnfinished(reply);
  const doing = live && activity(reply, kind, run);
  const empty = !reply.content && !reply.tools.length && !reply.attachments.length;
  const code = useAnswerCode(true);
  const completed = reply.status === "completed";
  return (
    <article class="message assistant" data-status={reply.status} aria-busy={live}>
      <Byline message={reply} name={name} />
      {reply.hidden && (
        <p class="banner">
          <Icon name="lock" />
          {t("This answer is hidden. It drew on data that you may not read.")}
        </p>
      )}
      {code && <code.AnswerBody reply={reply} kind={kind} own={Boolean(thread)} recall={recall} />}
      {code === null && <PlainAnswer text={reply.content} />}
      <Attachments files={reply.attachments} />
      {doing && (
        <p class="state activity">
          <span class="pulse" />
          {doing}
        </p>
      )}
      <Sources sources={reply.sources} />
      {completed && empty && !reply.hidden && <p class="state">{t("No reply was written.")}</p>}
      <Ending {...props} message={reply} />
      {!thread && reply.feedback && <GivenRating feedback={reply.feedback} />}
      {thread && !live && reply.runId && (
        <Rating runId={reply.runId} stored={reply.feedback}>
          {completed && thread.canRevise(reply) && (
            <IconButton
              class="small when-idle"
              icon="refresh"
              label={t("Regenerate")}
              onClick={() => thread.retry(reply)}
            />
          )}
        </Rating>
      )}
    </article>
  );
}

function PlainAnswer({ text }: { text: string }) {
  return (
    <>
      <div class="markdown">
        <p class="verbatim" dir={directionOf(text)}>
          {text}
        </p>
      </div>
      <p class="state">{t("This part did not load. Reload the page.")}</p>
    </>
  );
}

function activity(reply: Reply, kind: Kind, run?: LiveRun): string {
  if (run?.stopping.value) return t("Stopping…");
  if (run && !run.connected.value) return t("The connection was lost. Reconnecting…");
  const running = reply.tools.filter(({ status }) => status === "running");
  if (kind === "concierge" && running.length) {
    const names = new Set(running.map((tool) => tool.label ?? tool.name));
    return t("Reading {names}…", { names: formatList([...names]) });
  }
  if (reply.phase) return t(PHASES[reply.phase]);
  if (running.length) return t("Working…");
  return reply.content ? t("Writing…") : t(PHASES.thinking);
}

function Byline({ message, name, controls }: Signed) {
  const { role, content, createdAt, sender } = message;
  return (
    <header class="byline">
      {role === "assistant" && (
        <span class="avatar" aria-hidden="true">
          {[...name][0]}
        </span>
      )}
      <strong>
        <bdi>{name}</bdi>
      </strong>
      {sender?.operator && <span class="badge">{t("Operator")}</span>}
      <time dateTime={createdAt} title={formatMoment(createdAt)}>
        {formatTime(createdAt)}
      </time>
      {controls}
      {content && !isUnfinished(message) && <CopyButton text={content} label={t("Copy message")} />}
    </header>
  );
}

/** How a message ended, unless that was well. */
function Ending({ message, thread }: Props) {
  const { status, error, role, truncated } = message;
  const retry = thread && <RetryButton class="when-idle" onClick={() => thread.retry(message)} />;
  if (status === "failed" || status === "interrupted") {
    const unexplained =
      role === "user" ? t("This was not delivered.") : t("The reply did not finish.");
    return <Problem message={error ? errorText(error) : unexplained}>{retry}</Problem>;
  }
  if (status === "stopped") {
    return (
      <p class="state">
        <Icon name="stop" />
        {role === "user" ? t("Cancelled") : t("Stopped")}
        {retry}
      </p>
    );
  }
  return truncated ? <p class="state">{t("The gateway gave only part of this message.")}</p> : null;
}
