import type { ComponentChildren } from "preact";
import { t } from "../words/words";
import { Scroller } from "./Scroller";

interface Props<Row> {
  label: string;
  rows: Row[];
  /** Each heading, marked with `msg`, and what a row shows under it. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  /** The headings of the columns that are set flush right. */
  right?: string[];
  empty: ComponentChildren;
}

/** A table of records. On a narrow screen each record becomes a card. */
export function Grid<Row>({ label, rows, columns, right = [], empty }: Props<Row>) {
  if (!rows.length) return <>{empty}</>;
  const align = (heading: string) => (right.includes(heading) ? "right" : null);
  return (
    <Scroller class="table-frame grid" label={label}>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col" data-align={align(heading)}>
                {t(heading)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} data-align={align(heading)} data-heading={t(heading)}>
                  <bdi>{cell(row)}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
