import { useState } from "preact/hooks";
import { Chart } from "../data/Chart";
import type { Chart as Hint, TableData, UsageReport, UsageRow } from "../types";
import { formatNumber } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Blank } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";

const DAY_MS = 86_400_000;
const MEASURES = [
  ["runs", "Replies"],
  ["inputTokens", "Input tokens"],
  ["outputTokens", "Output tokens"],
] as const;
const HINT: Hint = { kind: "bar", x: "day", y: ["inputTokens", "outputTokens"] };
const dayName = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

const total = (rows: UsageRow[], measure: (typeof MEASURES)[number][0]) =>
  rows.reduce((sum, row) => sum + row[measure], 0);

export function Usage() {
  const client = useClient();
  const [days, setDays] = useState(30);
  const remote = useRemote(() => client.get<UsageReport>("api/admin/usage", { days }), [days]);
  return (
    <div class="stack">
      <div class="row">
        <select
          aria-label="Period"
          value={days}
          onChange={(event) => setDays(Number(event.currentTarget.value))}
        >
          {[7, 30, 90].map((count) => (
            <option key={count} value={count}>
              Last {count} days
            </option>
          ))}
        </select>
      </div>
      <Await remote={remote}>{({ usage }) => <Report usage={usage} days={days} />}</Await>
    </div>
  );
}

function Report({ usage, days }: { usage: UsageRow[]; days: number }) {
  const users = [...Map.groupBy(usage, (row) => row.userId)];
  type User = (typeof users)[number];
  const columns = Object.fromEntries(
    MEASURES.map(([measure, name]) => [
      name,
      ([, rows]: User) => formatNumber(total(rows, measure)),
    ]),
  );
  return (
    <>
      <dl class="totals">
        {MEASURES.map(([measure, name]) => (
          <div key={measure} class="card">
            <dt>{name}</dt>
            <dd>{formatNumber(total(usage, measure))}</dd>
          </div>
        ))}
      </dl>
      {usage.length > 0 && (
        <div class="card">
          <Chart table={daily(usage, days)} hint={HINT} />
        </div>
      )}
      <Grid
        label="Usage by user"
        rows={users.sort(([, a], [, b]) => total(b, "runs") - total(a, "runs"))}
        right={Object.keys(columns)}
        empty={<Blank icon="chart" title="Nothing was used in this period" />}
        columns={{ User: ([id]) => id, ...columns }}
      />
    </>
  );
}

/** One row for each day of the period, quiet days included. */
function daily(usage: UsageRow[], days: number): TableData {
  const byDay = Map.groupBy(usage, (row) => row.day);
  const rows = Array.from({ length: days }, (_, index) => {
    const date = new Date(Date.now() - (days - 1 - index) * DAY_MS);
    const used = byDay.get(date.toISOString().slice(0, 10)) ?? [];
    return [dayName.format(date), total(used, "inputTokens"), total(used, "outputTokens")];
  });
  return { columns: [HINT.x, ...HINT.y], rows, total: null, chart: HINT };
}
