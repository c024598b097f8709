import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { path } from "../net/client";
import type { Feedback } from "../types";
import { Icon, IconButton } from "../ui/Icon";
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
  const [commenting, setCommenting] = useState(false);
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
    setCommenting(!withdrawn);
  };
  const comment = async (form: HTMLFormElement, { rating }: Feedback) => {
    await save({ rating, comment: String(new FormData(form).get("comment")).trim() || null });
    setCommenting(false);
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
        {!commenting && feedback?.comment && (
          <button type="button" class="clip comment" dir="auto" onClick={() => setCommenting(true)}>
            {feedback.comment}
          </button>
        )}
      </div>
      {commenting && feedback && (
        <form
          class="row comment-form"
          onSubmit={(event) => {
            event.preventDefault();
            attempt(comment(event.currentTarget, feedback));
          }}
        >
          <input
            class="grow"
            name="comment"
            dir="auto"
            autocomplete="off"
            maxLength={LONGEST_COMMENT}
            aria-label={t("Comment")}
            placeholder={t("Add a comment for administrators")}
            defaultValue={feedback.comment ?? ""}
          />
          <button type="submit" class="button small">
            {t("Save")}
          </button>
          <IconButton icon="close" label={t("Close")} onClick={() => setCommenting(false)} />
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
