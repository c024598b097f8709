import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasStatus, path } from "../net/client";
import type { Chat } from "../state/chat";
import type { Approval, ApprovalList } from "../types";
import { useSettled } from "../ui/guards";
import { Icon } from "../ui/Icon";
import { useClient, useRemote } from "../ui/remote";
import { Scroller } from "../ui/Scroller";
import { attempt, toast } from "../ui/Toast";
import { msg, t } from "../words/words";

export type Decision = Approval["decisions"][number];

export const DECISIONS = new Map<Decision, string>([
  ["deny", msg("Deny")],
  ["allow-always", msg("Always allow")],
  ["allow-once", msg("Allow once")],
]);

interface Props {
  chat: Chat;
  onNew(): void;
  /** Where another session cannot be opened, only the open one's approvals are shown. */
  onOpen?(sessionKey: string): void;
}

/** The commands that wait for an operator. */
export function Approvals({ chat, onNew, onOpen }: Props) {
  const client = useClient();
  const down = Boolean(chat.service.value?.outage);
  const { value: all = [], reload } = useRemote(
    async () => (down ? [] : (await client.get<ApprovalList>("api/openclaw/approvals")).approvals),
    [down],
  );
  useEffect(() => chat.changes.on("approvals.changed", reload), [chat, reload]);
  const open = chat.thread.value.id.value;
  const shown = onOpen ? all : all.filter(({ sessionKey }) => open && sessionKey === open);
  const ids = shown.map(({ id }) => id);
  const settled = useSettled(ids.join());
  const known = useRef<string[]>([]);
  useLayoutEffect(() => {
    if (ids.some((id) => !known.current.includes(id))) onNew();
    known.current = ids;
  }, [ids.join()]);

  const answer = async ({ id }: Approval, decision: Decision) => {
    try {
      await client.post(path`api/openclaw/approvals/${id}`, { decision });
    } catch (error) {
      if (!hasStatus(error, 409) && !hasStatus(error, 404)) throw error;
      toast(t("That request was already answered, or has expired."), true);
    }
    await reload();
  };
  return (
    <div class="approvals" aria-live="polite" aria-relevant="additions">
      {shown.map((approval) => (
        <Card
          key={approval.id}
          approval={approval}
          settled={settled}
          answer={answer}
          onOpen={approval.sessionKey === open ? undefined : onOpen}
        />
      ))}
    </div>
  );
}

function Card(props: {
  approval: Approval;
  onOpen: Props["onOpen"];
  /** False while the cards have only just moved. */
  settled: boolean;
  answer(approval: Approval, decision: Decision): Promise<void>;
}) {
  const { approval, settled, answer, onOpen } = props;
  const { command, cwd, agentId, sessionKey, decisions, expiresAt } = approval;
  const [busy, setBusy] = useState(false);
  const choose = (decision: Decision) => {
    if (busy || !settled) return;
    setBusy(true);
    attempt(answer(approval, decision).finally(() => setBusy(false)));
  };
  return (
    <section class="approval" aria-label={t("Approval for {command}", { command })}>
      <header class="row">
        <Icon name="shield" />
        <strong class="grow">
          {t("{name} asks to run a command", { name: agentId ?? t("An agent") })}
        </strong>
        <Countdown until={expiresAt} />
      </header>
      <Scroller label={t("Command")}>
        <pre dir="ltr">{revealed(command)}</pre>
      </Scroller>
      <footer class="row wrap">
        <span class="clip grow" title={cwd ?? undefined}>
          {cwd && t("in {folder}", { folder: revealed(cwd) })}
        </span>
        {sessionKey && onOpen && (
          <button type="button" class="link" onClick={() => onOpen(sessionKey)}>
            {t("Open its chat")}
          </button>
        )}
        <span class="row">
          {[...DECISIONS]
            .filter(([decision]) => decisions.includes(decision))
            .map(([decision, label]) => (
              <button
                key={decision}
                type="button"
                class={`button small ${decision === "allow-once" ? "primary" : ""}`}
                aria-disabled={busy || !settled}
                onClick={() => choose(decision)}
              >
                {t(label)}
              </button>
            ))}
        </span>
      </footer>
    </section>
  );
}

/** Spells out the characters that could hide or reorder part of a command. */
function revealed(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (mark) => {
    return `\\u{${mark.codePointAt(0)?.toString(16)}}`;
  });
}

function Countdown({ until }: { until: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.round((Date.parse(until) - now) / 1000));
  return (
    <small role="timer" aria-live="off">
      {seconds > 90
        ? t("{count} min left", { count: Math.round(seconds / 60) })
        : t("{count} s left", { count: seconds })}
    </small>
  );
}
