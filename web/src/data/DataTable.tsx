import { useMemo, useState } from "preact/hooks";
import type { TableData } from "../types";
import { humanize } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Scroller } from "../ui/Scroller";
import { formatter, isNumeric, sorted } from "./cells";

const ROWS_STEP = 100;

export function DataTable({ table, label }: { table: TableData; label: string }) {
  const [order, setOrder] = useState<{ column: number; descending: boolean }>();
  const [count, setCount] = useState(ROWS_STEP);
  const columns = useMemo(
    () =>
      table.columns.map((name, index) => ({
        name: humanize(name),
        align: isNumeric(table.rows, index) ? "right" : null,
        format: formatter(table, index),
      })),
    [table],
  );
  const rows = useMemo(
    () => (order ? sorted(table.rows, order.column, order.descending) : table.rows),
    [table, order],
  );
  const direction = order?.descending ? "descending" : "ascending";
  const sortBy = (column: number) =>
    setOrder({ column, descending: order?.column === column && !order.descending });
  return (
    <Scroller class="data-table" label={label}>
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
          {rows.slice(0, count).map((row, at) => (
            <tr key={at}>
              {columns.map(({ align, format }, index) => (
                <td key={index} data-align={align}>
                  <bdi>{format(row[index])}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > count && (
        <button type="button" class="button quiet wide" onClick={() => setCount(count * 2)}>
          Show more rows
        </button>
      )}
    </Scroller>
  );
}
