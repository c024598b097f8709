import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { TableData } from "../types";
import { humanize } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";
import { Scroller } from "../ui/Scroller";
import { language, t } from "../words/words";
import { formatter, isQuantity, sorted } from "./cells";

// Only one page is drawn, so a table of any length costs the same.
const PAGE_ROWS = 100;

export interface Order {
  column: number;
  descending: boolean;
}

interface Props {
  table: TableData;
  label: string;
  order: Order | null;
  onOrder(order: Order): void;
  /** The cell to open at. Its row counts in the table's own order. */
  marked?: { row: number; column: number };
}

export function DataTable({ table, label, order, onOrder, marked }: Props) {
  const columns = useMemo(
    () =>
      table.columns.map((name, index) => ({
        name: humanize(name),
        align: isQuantity(table, index) ? "right" : null,
        format: formatter(table, index),
      })),
    [table, language.value],
  );
  const rows = useMemo(
    () => (order ? sorted(table, order.column, order.descending) : table.rows),
    [table, order],
  );
  const [page, setPage] = useState(Math.floor((marked?.row ?? 0) / PAGE_ROWS));
  const markedCell = useRef<HTMLElement>(null);
  useEffect(() => markedCell.current?.scrollIntoView({ block: "center", inline: "center" }), []);

  const markedRow = marked && table.rows[marked.row];
  const start = page * PAGE_ROWS;
  const end = Math.min(start + PAGE_ROWS, rows.length);
  const direction = order?.descending ? "descending" : "ascending";
  const sortBy = (column: number) => {
    onOrder({ column, descending: order?.column === column && !order.descending });
    setPage(0);
  };
  return (
    <>
      <Scroller key={page} class="data-table" label={label}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name, align }, index) => (
                <th
                  key={index}
                  scope="col"
                  data-align={align}
                  aria-sort={order?.column === index ? direction : undefined}
                >
                  <button type="button" onClick={() => sortBy(index)}>
                    {name}
                    <Icon name="up" />
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(start, end).map((row, at) => (
              <tr key={at} class={row === markedRow ? "marked" : undefined}>
                {columns.map(({ align, format }, index) => (
                  <td key={index} data-align={align}>
                    <bdi>
                      {row === markedRow && index === marked?.column ? (
                        <mark ref={markedCell}>{format(row[index])}</mark>
                      ) : (
                        format(row[index])
                      )}
                    </bdi>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {rows.length > PAGE_ROWS && (
        <div class="fold-foot pager">
          <IconButton
            class="small"
            icon="back"
            label={t("Previous rows")}
            aria-disabled={start === 0}
            onClick={() => start > 0 && setPage(page - 1)}
          />
          <bdi>
            {t("{first}–{last} of {count}", { first: start + 1, last: end, count: rows.length })}
          </bdi>
          <IconButton
            class="small"
            icon="chevron"
            label={t("Next rows")}
            aria-disabled={end === rows.length}
            onClick={() => end < rows.length && setPage(page + 1)}
          />
        </div>
      )}
    </>
  );
}
