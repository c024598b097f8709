// What a chart shows, and how its labels fit. No I/O.
import type { Chart, TableData } from "../types";
import { humanize } from "../ui/format";
import { language } from "../words/words";
import { formatter, isQuantity, numberIn } from "./cells";

const COLOURS = 6;
const MOMENT = /^(\d{4})-(0[1-9]|1[0-2])(?:-([0-3]\d)(?:[T ](\d\d:\d\d)[\d:.Z+-]*)?)?$/;
const NARROW_PX = 6.2;
const WIDE_PX = 11;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

export function seriesOf(table: TableData, hint: Chart) {
  const columns = hint.y.map((name) => table.columns.indexOf(name));
  return columns
    .filter((column) => isQuantity(table, column))
    .map((column, order) => ({
      column,
      name: humanize(table.columns[column] ?? ""),
      colour: `colour-${order % COLOURS}`,
      percent: table.formats[column] === "percent",
      values: table.rows.map((row) => numberIn(row[column])),
      format: formatter(table, column),
    }));
}

/** Dates keep only the parts that tell them apart. They are as written, in no other time zone. */
export function axisLabels(cells: string[]): string[] {
  const moments = cells.flatMap((cell) => {
    const [, year, month, day = "01", time = "00:00"] = MOMENT.exec(cell) ?? [];
    const date = new Date(`${year}-${month}-${day}T00:00Z`);
    return year && date.getUTCDate() === Number(day) ? [{ date, year, month, day, time }] : [];
  });
  if (moments.length < cells.length) return cells;
  const timed = moments.some(({ time }) => time !== "00:00");
  const daily = timed || moments.some(({ day }) => day !== "01");
  const monthly = daily || moments.some(({ month }) => month !== "01");
  const oneYear = new Set(moments.map(({ year }) => year)).size === 1;
  const oneDay = new Set(moments.map(({ date }) => date.getTime())).size === 1;
  if (timed && oneDay) return moments.map(({ time }) => time);
  const dates = new Intl.DateTimeFormat(language.value.locale, {
    timeZone: "UTC",
    year: daily && oneYear ? undefined : "numeric",
    month: monthly ? "short" : undefined,
    day: daily ? "numeric" : undefined,
  });
  return moments.map(({ date, time }) => dates.format(date) + (timed ? ` ${time}` : ""));
}

/** An estimate, in the chart's type. */
export function widthOf(text: string): number {
  return [...text].reduce((sum, letter) => sum + (WIDE.test(letter) ? WIDE_PX : NARROW_PX), 0);
}

/** Cut in the middle, since names that begin alike differ at their end. */
export function fitted(text: string, room: number): string {
  const letters = [...text];
  const width = widthOf(text);
  if (width <= room) return text;
  const kept = Math.max(Math.floor((letters.length * room) / width) - 1, 2);
  const tail = Math.floor(kept / 3);
  return [...letters.slice(0, kept - tail), "…", ...letters.slice(letters.length - tail)].join("");
}
