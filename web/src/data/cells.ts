// How the cells of a slice's table are compared and shown. No I/O.
import type { TableData } from "../types";
import { inLocale } from "../ui/format";
import { language, t } from "../words/words";

export type Row = TableData["rows"][number];
export type Cell = Row[number] | undefined;

const MOST_PADDED = 6;
const NUMERIC_TYPES = ["integer", "decimal", "float"];
// For a table that came without formats. The year 2026 is not "2,026".
const NAMING_WORD = /(^|[_ ])(id|year|no|number|code|zip|sku)$/i;
const NAMING_HUMP = /[a-z](Id|ID|Year|No|Number|Code)$/;
const collator = inLocale((locale) => new Intl.Collator(locale, { numeric: true }));

/** A number that a browser cannot hold exactly arrives as text. */
export function numberIn(cell: Cell): number | null {
  if (typeof cell === "number") return cell;
  return typeof cell === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(cell) ? Number(cell) : null;
}

export function isNumeric({ types, rows }: TableData, column: number): boolean {
  const type = types[column];
  if (type) return NUMERIC_TYPES.includes(type);
  const given = rows.map((row) => row[column]).filter((cell) => cell != null);
  return given.length > 0 && given.every((cell) => numberIn(cell) !== null);
}

/** A column of amounts, and not of numbers that name something. */
export function isQuantity(table: TableData, column: number): boolean {
  if (!isNumeric(table, column)) return false;
  if (table.formats.length) return table.formats[column] !== "id";
  const name = table.columns[column] ?? "";
  return !NAMING_WORD.test(name) && !NAMING_HUMP.test(name);
}

/** Empty cells come last in both directions. */
export function sorted(table: TableData, column: number, descending: boolean): Row[] {
  const numeric = isNumeric(table, column);
  const { compare } = collator.value;
  const sign = descending ? -1 : 1;
  return table.rows.toSorted((first, second) => {
    const a = first[column];
    const b = second[column];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return sign * (numeric ? Number(a) - Number(b) : compare(String(a), String(b)));
  });
}

/** Shows a column's numbers with the same count of decimals, so that their digits line up. */
export function formatter(table: TableData, column: number): (cell: Cell) => string {
  if (!isQuantity(table, column)) return plain;
  const format = table.formats[column];
  let digits = table.rows.reduce((most, row) => Math.max(most, decimals(row[column])), 0);
  if (format === "money") digits = Math.max(digits, 2);
  if (format === "percent") digits = Math.max(digits - 2, 0);
  const numbers = new Intl.NumberFormat(language.value.locale, {
    style: format === "percent" ? "percent" : "decimal",
    minimumFractionDigits: digits > MOST_PADDED ? 2 : digits,
    maximumFractionDigits: Math.min(digits, 100),
  });
  return (cell) => (numberIn(cell) === null ? plain(cell) : numbers.format(exact(cell) as number));
}

function plain(cell: Cell): string {
  if (typeof cell === "boolean") return cell ? t("Yes") : t("No");
  return String(cell ?? "–");
}

/** Fifteen digits leave out the noise of binary fractions. */
function exact(cell: Cell): Cell {
  return typeof cell === "number" && !Number.isInteger(cell) && Math.abs(cell) < 1e12
    ? Number(cell.toPrecision(15))
    : cell;
}

function decimals(cell: Cell): number {
  if (Number.isInteger(cell)) return 0;
  const parts = /^-?\d+(?:\.(\d+))?(?:e-(\d+))?$/.exec(String(exact(cell)));
  return (parts?.[1]?.length ?? 0) + Number(parts?.[2] ?? 0);
}
