// How the cells of a slice's table are compared and shown. No I/O.
import type { TableData } from "../types";

export type Row = TableData["rows"][number];
export type Cell = Row[number] | undefined;

const MOST_DECIMALS = 6;
// Numbers that name something are shown as they are: the year 2026 is not "2,026".
const NAMING_COLUMN = /(^|[_ ])(id|year|no|number|code|zip|sku)$/i;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Exact decimals arrive as text. */
export function numberIn(cell: Cell): number | null {
  if (typeof cell === "number") return cell;
  return typeof cell === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(cell) ? Number(cell) : null;
}

/** Empty cells come last in both directions. */
export function sorted(rows: Row[], column: number, descending: boolean): Row[] {
  const numeric = isNumeric(rows, column);
  return rows.toSorted((first, second) => {
    const [a, b] = [first[column], second[column]];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order = numeric ? Number(a) - Number(b) : collator.compare(String(a), String(b));
    return descending ? -order : order;
  });
}

export function isNumeric(rows: Row[], column: number): boolean {
  const given = rows.map((row) => row[column]).filter((cell) => cell != null);
  return given.length > 0 && given.every((cell) => numberIn(cell) !== null);
}

/** Shows a column's numbers with the same count of decimals, so that their digits line up. */
export function formatter({ columns, rows }: TableData, column: number): (cell: Cell) => string {
  if (!isNumeric(rows, column) || NAMING_COLUMN.test(columns[column] ?? "")) return plain;
  const digits = rows.reduce((most, row) => Math.max(most, decimals(row[column])), 0);
  const numbers = new Intl.NumberFormat(undefined, {
    minimumFractionDigits: Math.min(digits, MOST_DECIMALS),
    maximumFractionDigits: Math.min(digits, 100),
  });
  return (cell) => (cell == null ? plain(cell) : numbers.format(cell as number));
}

function plain(cell: Cell): string {
  if (typeof cell === "boolean") return cell ? "Yes" : "No";
  return String(cell ?? "–");
}

function decimals(cell: Cell): number {
  // Fifteen digits leave out the noise of binary fractions.
  const text = String(typeof cell === "number" ? Number(cell.toPrecision(15)) : cell);
  const [, fraction = "", exponent = 0] = text.match(/^-?\d+(?:\.(\d+))?(?:e-(\d+))?$/) ?? [];
  return fraction.length + Number(exponent);
}
