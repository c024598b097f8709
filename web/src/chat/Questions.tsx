// What an agent asks its user in the middle of a reply.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { hasStatus } from "../net/client";
import type { Chat } from "../state/chat";
import type { Answers } from "../surfaces/surface";
import type { Asking } from "../types";
import { useSettled } from "../ui/guards";
import { Icon } from "../ui/Icon";
import { useKept } from "../ui/kept";
import { useRemote } from "../ui/remote";
import { attempt, toast } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { t } from "../words/words";

const LONGEST_ANSWER = 2_000;

/** For one question: the options that are ticked, and one's own words. */
interface Given {
  picked: string[];
  own: string;
}

export function Questions({ chat, onNew }: { chat: Chat; onNew?(): void }) {
  const thread = chat.thread.value;
  const id = thread.id.value;
  // An agent can only ask while it works on a reply.
  const working = id !== null && thread.run.value !== null;
  const { value = [], reload } = useRemote(
    async () => (working && (await chat.surface.questions?.(id))) || [],
    [id, working],
  );
  useEffect(() => chat.changes.on("questions.changed", reload), [chat, reload]);
  const asking = working ? value.find(({ sessionKey }) => sessionKey === id) : undefined;
  useLayoutEffect(() => asking && onNew?.(), [asking?.id]);
  if (!asking) return null;

  const answer = async (answers: Answers) => {
    try {
      await chat.surface.answer?.(asking, answers);
    } catch (error) {
      if (!hasStatus(error, 409) && !hasStatus(error, 404)) throw error;
      toast(t("That request was already answered, or has expired."), true);
    }
    await reload();
  };
  return <Form key={asking.id} asking={asking} speaker={chat.speaker.value} answer={answer} />;
}

function Form(props: { asking: Asking; speaker: string; answer(answers: Answers): Promise<void> }) {
  const { asking, speaker, answer } = props;
  const [kept, setGiven] = useKept<Given[]>(`answers:${asking.id}`);
  const given = kept ?? asking.questions.map((): Given => ({ picked: [], own: "" }));
  const [busy, setBusy] = useState(false);
  const settled = useSettled(asking.id);
  const answers = given.map(({ picked, own }) => (own.trim() ? [...picked, own.trim()] : picked));
  const send = (sent: Answers) => {
    if (busy || !settled) return;
    setBusy(true);
    const answered = answer(sent).then(() => setGiven(null));
    attempt(answered.finally(() => setBusy(false)));
  };
  const submit = (event: Event) => {
    event.preventDefault();
    send(Object.fromEntries(asking.questions.map(({ id }, at) => [id, answers[at] ?? []])));
  };
  const title = t("{name} has a question", { name: speaker });
  return (
    <form class="asking" aria-label={title} onSubmit={submit}>
      <p class="row" role="alert">
        <Icon name="question" />
        <strong>{title}</strong>
      </p>
      {asking.questions.map(({ id, question, options, multiSelect }, at) => {
        const { picked = [], own = "" } = given[at] ?? {};
        const pick = (label: string, on: boolean) => {
          const others = multiSelect ? picked.filter((other) => other !== label) : [];
          const next = { picked: on ? [...others, label] : others, own: multiSelect ? own : "" };
          setGiven(given.with(at, next));
        };
        const write = (text: string) =>
          setGiven(given.with(at, { picked: multiSelect ? picked : [], own: text }));
        return (
          <fieldset key={id} class="stack tight" dir={directionOf(question)}>
            <legend>{question}</legend>
            {options.map(({ label, description }) => (
              <label key={label} class="option">
                <input
                  type={multiSelect ? "checkbox" : "radio"}
                  name={id}
                  checked={picked.includes(label)}
                  onChange={(event) => pick(label, event.currentTarget.checked)}
                />
                <span>
                  {label} <small>{description}</small>
                </span>
              </label>
            ))}
            <input
              dir="auto"
              aria-label={t("Your own answer")}
              placeholder={t("Your own answer")}
              maxLength={LONGEST_ANSWER}
              value={own}
              onInput={(event) => write(event.currentTarget.value)}
            />
          </fieldset>
        );
      })}
      <div class="row end">
        <button
          type="button"
          class="button small"
          aria-disabled={busy || !settled}
          onClick={() => send(null)}
        >
          {t("Skip")}
        </button>
        <button
          type="submit"
          class="button small primary"
          disabled={answers.some(({ length }) => !length)}
          aria-disabled={busy || !settled}
        >
          {t("Answer")}
        </button>
      </div>
    </form>
  );
}
