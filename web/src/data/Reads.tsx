import { useState } from "preact/hooks";
import { path } from "../net/client";
import type { SliceRead, Source, TableData, Tool } from "../types";
import { Fold } from "../ui/Fold";
import { formatNumber } from "../ui/format";
import { Icon } from "../ui/Icon";
import { safeHref } from "../ui/links";
import { memo } from "../ui/memo";
import { download, useClient } from "../ui/remote";
import { Chart } from "./Chart";
import { DataTable } from "./DataTable";

interface Props {
  reads: SliceRead[];
  tools: Tool[];
  /** Null where the tables cannot be downloaded. */
  runId: string | null;
}

/** The tables that an answer rests on, as the host gave them. */
export const Reads = memo(({ reads, tools, runId }: Props) => {
  const tables = reads.flatMap((read) => (read.table ? [{ read, table: read.table }] : []));
  // The model may correct a bad call, and then the slice was read after all.
  const unread = tools
    .filter(({ status, label }) => status === "failed" && !reads.some((r) => r.label === label))
    .map(({ label }) => label)
    .filter(Boolean);
  return (
    <>
      {tables.map(({ read, table }, index) => (
        <TableCard key={read.readId} read={read} table={table} runId={runId} first={!index} />
      ))}
      {unread.length > 0 && (
        <p class="state">
          <Icon name="alert" />
          Could not read {[...new Set(unread)].join(", ")}.
        </p>
      )}
    </>
  );
});

function TableCard(props: {
  read: SliceRead;
  table: TableData;
  runId: string | null;
  first: boolean;
}) {
  const { read, table, runId, first } = props;
  const client = useClient();
  const hint = table.rows.length > 1 ? table.chart : null;
  const [charted, setCharted] = useState(true);
  const summary = (
    <>
      <Icon name={hint ? "chart" : "table"} />
      <strong class="clip">{read.label}</strong>
      <span class="clip grow">{extent(table, read.partial)}</span>
      {read.partial && <span class="badge warn">Partial</span>}
    </>
  );
  if (!table.rows.length) return <div class="fold fold-head">{summary}</div>;
  const save = (id: string) => {
    const route = path`api/concierge/runs/${id}/tables/${read.readId}`;
    download(client, route, `${read.id}.csv`);
  };
  return (
    <Fold summary={summary} startOpen={first}>
      {() => (
        <>
          {hint && charted ? (
            <Chart table={table} hint={hint} />
          ) : (
            <DataTable table={table} label={read.label} />
          )}
          <div class="fold-foot">
            {hint && (
              <button type="button" class="button quiet small" onClick={() => setCharted(!charted)}>
                <Icon name={charted ? "table" : "chart"} />
                {charted ? "Show table" : "Show chart"}
              </button>
            )}
            {runId && (
              <button type="button" class="button quiet small" onClick={() => save(runId)}>
                <Icon name="download" />
                Download CSV
              </button>
            )}
          </div>
        </>
      )}
    </Fold>
  );
}

function extent({ rows: { length }, total }: TableData, partial: boolean): string {
  const count = formatNumber(length);
  if (total !== null && total > length) return `${count} of ${formatNumber(total)} rows`;
  return `${partial ? "First " : ""}${count} ${length === 1 ? "row" : "rows"}`;
}

export function Sources({ sources }: { sources: Source[] }) {
  if (!sources.length) return null;
  return (
    <ul class="sources" aria-label="Sources">
      {sources.map(({ label, href, partial }, index) => {
        const target = safeHref(href);
        const Tag = target ? "a" : "span";
        return (
          <li key={index}>
            <Tag class="chip" href={target}>
              <Icon name={target ? "link" : "table"} />
              <bdi>{label}</bdi>
              {partial && <small>partial</small>}
            </Tag>
          </li>
        );
      })}
    </ul>
  );
}
