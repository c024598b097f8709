import { useState } from "preact/hooks";
import { Chart } from "../data/Chart";
import type { TableData, UsageReport, UsageRow } from "../types";
import { formatNumber } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Blank } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { msg, t } from "../words/words";
import { Person } from "./Person";

const DAY_MS = 86_400_000;
const MEASURES = [
  ["runs", msg("Replies")],
  ["inputTokens", msg("Input tokens")],
  ["cachedTokens", msg("Of these, cached")],
  ["outputTokens", msg("Output tokens")],
] as const;

type Measure = (typeof MEASURES)[number][0];
type Counted = Record<Measure, number>;

const total = (rows: Counted[], measure: Measure) =>
  rows.reduce((sum, row) => sum + row[measure], 0);
const TOTALS = Object.fromEntries(
  MEASURES.map(([measure, name]) => [
    name,
    (rows: Counted[]) => formatNumber(total(rows, measure)),
  ]),
);

export function Usage() {
  const client = useClient();
  const [days, setDays] = useState(30);
  const remote = useRemote(() => client.get<UsageReport>("api/admin/usage", { days }), [days]);
  return (
    <div class="stack">
      <div class="row">
        <select
          aria-label={t("Period")}
          value={days}
          onChange={(event) => setDays(Number(event.currentTarget.value))}
        >
          {[7, 30, 90].map((count) => (
            <option key={count} value={count}>
              {t("Last {count} days", { count })}
            </option>
          ))}
        </select>
      </div>
      <Await remote={remote}>{(report) => <Report report={report} days={days} />}</Await>
    </div>
  );
}

function Report({ report: { usage, models }, days }: { report: UsageReport; days: number }) {
  if (!usage.length) return <Blank icon="chart" title={t("Nothing was used in this period")} />;
  const users = [...Map.groupBy(usage, (row) => row.userId).values()];
  const table = daily(usage, days);
  return (
    <>
      <dl class="totals">
        {MEASURES.map(([measure, name]) => (
          <div key={measure} class="card">
            <dt>{t(name)}</dt>
            <dd>{formatNumber(total(usage, measure))}</dd>
          </div>
        ))}
      </dl>
      <div class="card">{table.chart && <Chart table={table} hint={table.chart} />}</div>
      <Grid
        label={t("Usage by model")}
        rows={models.map((row) => [row])}
        right={Object.keys(TOTALS)}
        empty={null}
        columns={{ [msg("Model")]: ([row]) => row?.model || t("Not known"), ...TOTALS }}
      />
      <Grid
        label={t("Usage by user")}
        rows={users.sort((a, b) => total(b, "runs") - total(a, "runs"))}
        right={Object.keys(TOTALS)}
        empty={null}
        columns={{
          [msg("User")]: ([row]) => row && <Person id={row.userId} name={row.userName} />,
          ...TOTALS,
        }}
      />
    </>
  );
}

/** One row for each day of the period, quiet days included. */
function daily(usage: UsageRow[], days: number): TableData {
  const byDay = Map.groupBy(usage, (row) => row.day);
  const rows = Array.from({ length: days }, (_, index) => {
    const day = new Date(Date.now() - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    const used = byDay.get(day) ?? [];
    return [day, total(used, "inputTokens"), total(used, "outputTokens")];
  });
  const x = t("Day");
  const y = [t("Input tokens"), t("Output tokens")];
  const chart = { kind: "bar" as const, x, y };
  return { columns: [x, ...y], rows, types: [], formats: [], total: null, chart };
}
