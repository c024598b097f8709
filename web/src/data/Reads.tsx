import { useState } from "preact/hooks";
import { path, withQuery } from "../net/client";
import type { SliceRead, TableData, Tool } from "../types";
import { Fold } from "../ui/Fold";
import { formatList } from "../ui/format";
import { Icon } from "../ui/Icon";
import { memo } from "../ui/memo";
import { download, useClient } from "../ui/remote";
import { plural, t } from "../words/words";
import { Chart } from "./Chart";
import { DataTable, type Order } from "./DataTable";
import { Passages } from "./Passages";
import { seriesOf } from "./plot";

interface Props {
  reads: SliceRead[];
  /** Calls that were reads, to say which failed. */
  tools?: Tool[];
  /** Null where the tables cannot be downloaded. */
  runId: string | null;
}

/** What an answer rests on, as the host gave it. */
export const Reads = memo(({ reads, tools = [], runId }: Props) => {
  const first = reads.find(({ table }) => table?.rows.length);
  // The model may correct a bad call, and then the slice was read after all.
  const unread = tools
    .filter(({ status, label }) => status === "failed" && !reads.some((r) => r.label === label))
    .flatMap(({ label }) => label ?? []);
  return (
    <>
      {reads.map((read) => (
        <ReadCard key={read.readId} read={read} runId={runId} startOpen={read === first} />
      ))}
      {unread.length > 0 && (
        <p class="state">
          <Icon name="alert" />
          {t("Could not read {names}.", { names: formatList([...new Set(unread)]) })}
        </p>
      )}
    </>
  );
});

function ReadCard(props: { read: SliceRead; runId: string | null; startOpen: boolean }) {
  const { read, runId, startOpen } = props;
  const { table, passages, text } = read;
  const summary = (
    <>
      <Icon name={passages.length || text ? "file" : "table"} />
      <ReadTitle read={read} />
      {read.partial && <span class="badge warn">{t("Partial")}</span>}
    </>
  );
  if (!table?.rows.length && !passages.length && !text) {
    return <div class="fold fold-head">{summary}</div>;
  }
  return (
    <Fold summary={summary} startOpen={startOpen}>
      {() => (table ? <Rows read={read} table={table} runId={runId} /> : <Passages read={read} />)}
    </Fold>
  );
}

function Rows(props: { read: SliceRead; table: TableData; runId: string | null }) {
  const { read, table, runId } = props;
  const client = useClient();
  const [charted, setCharted] = useState(true);
  const [order, setOrder] = useState<Order | null>(null);
  const { chart } = table;
  const hint = chart && table.rows.length > 1 && seriesOf(table, chart).length ? chart : null;
  const save = (id: string) => {
    const route = path`api/runs/${id}/tables/${read.readId}`;
    const query = { sort: order?.column, descending: order?.descending };
    download(client, withQuery(route, query), `${read.id}.csv`);
  };
  return (
    <>
      {hint && charted ? (
        <Chart table={table} hint={hint} />
      ) : (
        <DataTable table={table} label={labelOf(read)} order={order} onOrder={setOrder} />
      )}
      <div class="fold-foot">
        {hint && (
          <button type="button" class="button quiet small" onClick={() => setCharted(!charted)}>
            <Icon name={charted ? "table" : "chart"} />
            {charted ? t("Show table") : t("Show chart")}
          </button>
        )}
        {runId && (
          <button type="button" class="button quiet small" onClick={() => save(runId)}>
            <Icon name="download" />
            {t("Download CSV")}
          </button>
        )}
      </div>
    </>
  );
}

/** A host names its slices. The table that the concierge works out is named here. */
export function labelOf({ id, label, result }: SliceRead): string {
  return id === "compute" && result ? t("Calculation") : label;
}

export function ReadTitle({ read }: { read: SliceRead }) {
  return (
    <span class="grow read-title">
      <span>
        <strong>{labelOf(read)}</strong> {extent(read)}
      </span>
      {read.inWords && <bdi class="arguments">{withWholeDates(read.inWords)}</bdi>}
    </span>
  );
}

/** A line would otherwise break at a date's hyphens. */
const withWholeDates = (text: string) =>
  text.split(/(\d{4}-\d\d-\d\d)/).map((part, at) => (at % 2 ? <time key={at}>{part}</time> : part));

function extent({ table, passages, partial }: SliceRead): string {
  if (passages.length) return plural(passages.length, "{count} passage", "{count} passages");
  if (!table) return "";
  const count = table.rows.length;
  const { total } = table;
  if (total !== null && total > count) return t("{count} of {total} rows", { count, total });
  if (partial) return plural(count, "First {count} row", "First {count} rows");
  return plural(count, "{count} row", "{count} rows");
}
