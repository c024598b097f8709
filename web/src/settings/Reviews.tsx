import { useState } from "preact/hooks";
import { path } from "../net/client";
import type { Figure, Review, ReviewPage, SliceRead } from "../types";
import { Icon } from "../ui/Icon";
import { Blank } from "../ui/Notice";
import { download, useClient } from "../ui/remote";
import { msg, t } from "../words/words";
import { Paged } from "./Paged";
import { Transcript } from "./Transcript";

const PAGE_SIZE = 10;
const REASONS: Record<Review["reasons"][number], string> = {
  down: msg("Bad answer"),
  up: msg("Good answer"),
  unchecked: msg("Unchecked figures"),
  failedRead: msg("Failed read"),
};

/** The answers that someone should look at. */
export function Reviews() {
  const client = useClient();
  const [kind, setKind] = useState("");
  const load = (cursor?: string) =>
    client.get<ReviewPage>("api/admin/reviews", { kind, cursor, limit: PAGE_SIZE });
  return (
    <div class="stack">
      <div class="row filters">
        <select
          aria-label={t("Reason")}
          value={kind}
          onChange={(event) => setKind(event.currentTarget.value)}
        >
          <option value="">{t("Every reason")}</option>
          {Object.entries(REASONS).map(([reason, label]) => (
            <option key={reason} value={reason}>
              {t(label)}
            </option>
          ))}
        </select>
      </div>
      <Paged
        key={kind}
        load={load}
        older={(page) => page.nextCursor}
        size={(page) => page.reviews.length}
      >
        {({ reviews }) =>
          reviews.length ? (
            reviews.map((review) => <Card key={review.runId} review={review} />)
          ) : (
            <Blank icon="thumb" title={t("Nothing to review")} />
          )
        }
      </Paged>
    </div>
  );
}

function Card({ review }: { review: Review }) {
  const client = useClient();
  const { runId, kind, userId, userName, reasons, question, answer } = review;
  const save = () => download(client, path`api/admin/reviews/${runId}/case`);
  const recall = (figure: Figure) => {
    const index = String(answer.figures.indexOf(figure));
    return client.get<SliceRead>(path`api/admin/reviews/${runId}/figures/${index}`);
  };
  return (
    <div class="card review">
      <div class="row wrap">
        {reasons.map((reason) => (
          <span key={reason} class={reason === "up" ? "badge" : "badge warn"}>
            {t(REASONS[reason])}
          </span>
        ))}
        <span class="grow" />
        {kind === "concierge" && !answer.hidden && (
          <button type="button" class="button quiet small" onClick={save}>
            <Icon name="download" />
            {t("Export as a test case")}
          </button>
        )}
      </div>
      <Transcript
        messages={[question, answer]}
        kind={kind}
        owner={userName ?? userId}
        recall={recall}
      />
    </div>
  );
}
