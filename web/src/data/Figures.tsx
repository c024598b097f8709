// An answer's figures: those that were found in the data, and those that were not.
import { useState } from "preact/hooks";
import type { Cited } from "../markdown/figures";
import { Markdown } from "../markdown/Markdown";
import type { Recall } from "../state/recall";
import type { Figure, Message, SliceRead } from "../types";
import { Dialog } from "../ui/Dialog";
import { formatList } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Await, useRemote } from "../ui/remote";
import { plural, t } from "../words/words";
import { DataTable, type Order } from "./DataTable";
import { Passages } from "./Passages";
import { labelOf, ReadTitle } from "./Reads";
import { Sources } from "./Sources";

const MOST_LISTED = 8;

interface Props {
  reply: Message;
  streaming: boolean;
  recall?: Recall;
}

export function CheckedAnswer({ reply, streaming, recall }: Props) {
  const [pressed, setPressed] = useState<Figure | null>(null);
  const ownRead = ({ runId, readId }: Figure) =>
    runId ? undefined : reply.reads.find((read) => read.readId === readId);
  const find = async (figure: Figure) => {
    const own = ownRead(figure);
    // A list of reviews comes without its tables.
    if (own && hasContent(own)) return own;
    return recall?.(figure);
  };
  const cite = ({ text, figure }: Cited) => {
    if (!figure.readId) {
      return (
        <span class="figure unchecked" title={t("Could not be matched to the data that was read")}>
          {text}
        </span>
      );
    }
    return (
      <button
        type="button"
        class={figure.rounded ? "figure rounded" : "figure"}
        title={originOf(figure, ownRead(figure))}
        aria-haspopup="dialog"
        onClick={() => setPressed(figure)}
      >
        {text}
      </button>
    );
  };
  return (
    <>
      <Markdown text={reply.content} streaming={streaming} figures={reply.figures} cite={cite} />
      <Unchecked figures={[...new Set(reply.unchecked)]} />
      {pressed && <Proof figure={pressed} find={find} onClose={() => setPressed(null)} />}
    </>
  );
}

const hasContent = ({ table, text, passages }: SliceRead) =>
  Boolean(table || text || passages.length);

function originOf({ rounded }: Figure, read?: SliceRead): string {
  if (!read) return rounded ? t("Rounded from an earlier result") : t("From an earlier result");
  const name = labelOf(read);
  return rounded ? t("Rounded from {name}", { name }) : t("From {name}", { name });
}

function Unchecked({ figures }: { figures: string[] }) {
  if (!figures.length) return null;
  const listed = figures.length > MOST_LISTED ? [...figures.slice(0, MOST_LISTED), "…"] : figures;
  return (
    <p class="state caution" role="note">
      <Icon name="question" />
      <span>
        {plural(
          figures.length,
          "{count} figure could not be matched to the data that was read:",
          "{count} figures could not be matched to the data that was read:",
        )}{" "}
        <bdi>{formatList(listed)}</bdi>
      </span>
    </p>
  );
}

/** The place in the data where a figure stands. */
function Proof(props: {
  figure: Figure;
  find(figure: Figure): Promise<SliceRead | undefined>;
  onClose(): void;
}) {
  const { figure, find, onClose } = props;
  const remote = useRemote(async () => ({ read: await find(figure) }), [figure]);
  return (
    <Dialog title={t("Where {figure} comes from", { figure: figure.text })} wide onClose={onClose}>
      <Await remote={remote}>
        {({ read }) =>
          read && hasContent(read) ? (
            <Place figure={figure} read={read} />
          ) : (
            <p class="nothing">{t("That result cannot be shown here.")}</p>
          )
        }
      </Await>
    </Dialog>
  );
}

function Place({ figure, read }: { figure: Figure; read: SliceRead }) {
  const [order, setOrder] = useState<Order | null>(null);
  const { row, column, offset, rounded } = figure;
  const marked = row !== null && column !== null ? { row, column } : undefined;
  let how = rounded ? t("It is the marked value, rounded.") : t("It is the marked value.");
  if (!marked && offset === null) how = t("It is the number of rows.");
  return (
    <div class="stack tight proof">
      <p>{how}</p>
      <div class="fold">
        <div class="fold-head">
          <ReadTitle read={read} />
        </div>
        {read.table ? (
          <DataTable
            table={read.table}
            label={labelOf(read)}
            order={order}
            onOrder={setOrder}
            marked={marked}
          />
        ) : (
          <Passages read={read} marked={figure} />
        )}
      </div>
      <Sources sources={read.href ? [read] : []} />
    </div>
  );
}
