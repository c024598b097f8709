import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { path } from "../net/client";
import type { Feedback } from "../types";
import { Icon, IconButton } from "../ui/Icon";
import { useKept } from "../ui/kept";
import { useClient } from "../ui/remote";
import { attempt, toast } from "../ui/Toast";
import { msg, t } from "../words/words";

const LONGEST_COMMENT = 2_000;
const RATINGS = { up: msg("Good answer"), down: msg("Bad answer") };

interface Props {
  runId: string;
  stored: Feedback | null;
  /** More buttons for the row. */
  children: ComponentChildren;
}

/** Thumbs for a reply. A press is saved at once, and a comment may follow. */
export function Rating({ runId, stored, children }: Props) {
  const client = useClient();
  const [feedback, setFeedback] = useState(stored);
  const [comment, setComment] = useKept<string>(`comment:${runId}`);
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  useLayoutEffect(() => setFeedback(stored), [stored?.rating, stored?.comment]);

  const save = async (next: Feedback | null) => {
    const route = path`api/runs/${runId}/feedback`;
    const send = () => (next ? client.post(route, next) : client.call("DELETE", route));
    // In order, so that the last press is the one that stands.
    saving.current = saving.current.then(send, send);
    await saving.current;
    setFeedback(next);
  };
  const rate = async (rating: Feedback["rating"]) => {
    const withdrawn = feedback?.rating === rating;
    await save(withdrawn ? null : { rating, comment: feedback?.comment ?? null });
    setComment(withdrawn ? null : (comment ?? feedback?.comment ?? ""));
  };
  const saveComment = async ({ rating }: Feedback, text: string) => {
    await save({ rating, comment: text.trim() || null });
    setComment(null);
    toast(t("Thank you. Your comment was saved."));
  };
  return (
    <>
      <div class="row tight rating">
        {(["up", "down"] as const).map((rating) => (
          <IconButton
            key={rating}
            class={`small ${rating}`}
            icon="thumb"
            label={t(RATINGS[rating])}
            aria-pressed={feedback?.rating === rating}
            onClick={() => attempt(rate(rating))}
          />
        ))}
        {children}
        {comment === null && feedback?.comment && (
          <button
            type="button"
            class="clip comment"
            dir="auto"
            onClick={() => setComment(feedback.comment)}
          >
            {feedback.comment}
          </button>
        )}
      </div>
      {comment !== null && feedback && (
        <form
          class="row comment-form"
          onSubmit={(event) => {
            event.preventDefault();
            attempt(saveComment(feedback, comment));
          }}
        >
          <input
            class="grow"
            dir="auto"
            autocomplete="off"
            maxLength={LONGEST_COMMENT}
            aria-label={t("Comment")}
            placeholder={t("Add a comment for administrators")}
            value={comment}
            onInput={(event) => setComment(event.currentTarget.value)}
          />
          <button type="submit" class="button small">
            {t("Save")}
          </button>
          <IconButton icon="close" label={t("Close")} onClick={() => setComment(null)} />
        </form>
      )}
    </>
  );
}

/** Someone else's rating. */
export function GivenRating({ feedback: { rating, comment } }: { feedback: Feedback }) {
  return (
    <p class={`state given ${rating}`}>
      <Icon name="thumb" />
      <span>
        <strong>{t(RATINGS[rating])}</strong> <bdi>{comment}</bdi>
      </span>
    </p>
  );
}
