import type { ComponentChildren } from "preact";
import { Reads, Sources } from "../data/Reads";
import { Markdown } from "../markdown/Markdown";
import { isUnfinished, type Reply } from "../state/messages";
import type { LiveRun } from "../state/run";
import type { Context, Message } from "../types";
import { CopyButton } from "../ui/CopyButton";
import { Fold } from "../ui/Fold";
import { formatMoment, formatTime } from "../ui/format";
import { Icon } from "../ui/Icon";
import { memo } from "../ui/memo";
import { Problem, RetryButton } from "../ui/Notice";
import { Attachments } from "./Attachments";
import { Tools } from "./Tools";

const PHASES = {
  queued: "Waiting for its turn…",
  preparing: "Preparing…",
  thinking: "Thinking…",
  retrying: "Trying the model again…",
  reconnecting: "Reconnecting to the agent…",
};

interface Props {
  message: Message;
  /** Who wrote it. */
  name: string;
  /** The concierge's tools are reads of slices, and are shown as such. */
  concierge?: boolean;
  /** Someone else's conversation: its tables cannot be downloaded. */
  foreign?: boolean;
  run?: LiveRun;
  onRetry?(message: Message): void;
  onCancel?(message: Message): void;
}

export const MessageView = memo((props: Props) => {
  const { message, name, onCancel } = props;
  if (message.role === "assistant") return <Answer {...props} />;
  return (
    <Question message={message} name={name}>
      {message.status === "queued" && (
        <p class="state">
          <Icon name="clock" />
          Queued
          {onCancel && (
            <button type="button" class="link" onClick={() => onCancel(message)}>
              Cancel
            </button>
          )}
        </p>
      )}
      <Ending {...props} />
    </Question>
  );
});

export function Question(props: { message: Message; name: string; children: ComponentChildren }) {
  const { message, name, children } = props;
  return (
    <article class="message user" data-status={message.status}>
      <Byline message={message} name={name} />
      <Attachments files={message.attachments} />
      <p class="bubble" dir="auto">
        {message.content}
      </p>
      {message.context && <SentContext context={message.context} />}
      {children}
    </article>
  );
}

function Answer(props: Props) {
  const { run, name, concierge, foreign } = props;
  const reply: Reply = run ? run.reply.value : props.message;
  const live = isUnfinished(reply);
  const doing = live && activity(reply, run, concierge);
  return (
    <article class="message assistant" data-status={reply.status} aria-busy={live}>
      <Byline message={reply} name={name} />
      {concierge ? (
        <Reads reads={reply.reads} tools={reply.tools} runId={foreign ? null : reply.runId} />
      ) : (
        <Tools tools={reply.tools} live={live} />
      )}
      {reply.content && <Markdown text={reply.content} streaming={live} sources={reply.sources} />}
      <Attachments files={reply.attachments} />
      {doing && (
        <p class="state activity">
          <span class="pulse" />
          {doing}
        </p>
      )}
      <Sources sources={reply.sources} />
      {reply.status === "completed" &&
        !reply.content &&
        !reply.tools.length &&
        !reply.attachments.length && <p class="state">No reply was written.</p>}
      <Ending {...props} message={reply} />
    </article>
  );
}

function activity(reply: Reply, run?: LiveRun, concierge?: boolean): string {
  if (run?.stopping.value) return "Stopping…";
  if (run && !run.connected.value) return "The connection was lost. Reconnecting…";
  const running = reply.tools.filter(({ status }) => status === "running");
  if (concierge && running.length) {
    return `Reading ${[...new Set(running.map((tool) => tool.label ?? tool.name))].join(", ")}…`;
  }
  if (reply.phase) return PHASES[reply.phase];
  if (running.length) return "Working…";
  return reply.content ? "Writing…" : PHASES.thinking;
}

function Byline({ message, name }: { message: Message; name: string }) {
  const { role, content, createdAt } = message;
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
      <time dateTime={createdAt} title={formatMoment(createdAt)}>
        {formatTime(createdAt)}
      </time>
      {content && !isUnfinished(message) && <CopyButton text={content} label="Copy message" />}
    </header>
  );
}

/** How a message ended, unless that was well. */
function Ending({ message, onRetry }: Props) {
  const { status, error, role, truncated } = message;
  const retry = onRetry && <RetryButton onClick={() => onRetry(message)} />;
  if (status === "failed" || status === "interrupted") {
    const unexplained = role === "user" ? "This was not delivered." : "The reply did not finish.";
    return <Problem message={error?.message ?? unexplained}>{retry}</Problem>;
  }
  if (status === "stopped") {
    return (
      <p class="state">
        <Icon name="stop" />
        Stopped
        {retry}
      </p>
    );
  }
  return truncated ? <p class="state">The gateway gave only part of this message.</p> : null;
}

export const CONTEXT_LABELS: [keyof Context, string][] = [
  ["appName", "App"],
  ["repoPath", "Repository"],
  ["directoryPath", "Directory"],
  ["extraInstructions", "Extra instructions"],
];

function SentContext({ context }: { context: Context }) {
  const given = CONTEXT_LABELS.filter(([field]) => context[field]);
  if (!given.length) return null;
  const summary = (
    <>
      <Icon name="folder" />
      <span class="clip grow">Sent with context</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {() => (
        <dl class="facts">
          {given.map(([field, label]) => (
            <div key={field}>
              <dt>{label}</dt>
              <dd dir="auto">{context[field]}</dd>
            </div>
          ))}
        </dl>
      )}
    </Fold>
  );
}
