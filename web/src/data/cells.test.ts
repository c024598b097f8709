import { beforeAll, expect, test } from "vitest";
import type { TableData } from "../types";
import { language } from "../words/words";
import { type Cell, formatter, type Row, sorted } from "./cells";
import { axisLabels, seriesOf } from "./plot";
import { ticks } from "./ticks";

beforeAll(() => {
  language.value = { tag: "en", locale: "en-US", strings: {} };
});

function tableOf(name: string, cells: Cell[], known: Partial<TableData> = {}): TableData {
  const rows = cells.map((cell) => [cell]) as Row[];
  return { columns: [name], rows, types: [], formats: [], total: null, chart: null, ...known };
}

function shown(name: string, cells: Cell[], known: Partial<TableData> = {}): string[] {
  return cells.map(formatter(tableOf(name, cells, known), 0));
}

test("numbers sort by value, also as text, and empty cells come last both ways", () => {
  const table = tableOf("total", ["10.5", null, -3, "9"]);
  expect(sorted(table, 0, false).flat()).toEqual([-3, "9", "10.5", null]);
  expect(sorted(table, 0, true).flat()).toEqual(["10.5", "9", -3, null]);
});

test("a column's numbers line up, and none loses a digit", () => {
  expect(shown("total", [4217.5, 0.1 + 0.2, null])).toEqual(["4,217.5", "0.3", "–"]);
  expect(shown("total", ["12345678901234567890.10"])).toEqual(["12,345,678,901,234,567,890.10"]);
  expect(shown("total", [9007199254740991])).toEqual(["9,007,199,254,740,991"]);
  expect(shown("rate", [1.5e-9])).toEqual(["0.0000000015"]);
  expect(shown("rate", ["Infinity", 1], { types: ["float"] })).toEqual(["Infinity", "1"]);
});

test("money has its cents, and a share is a percentage", () => {
  expect(shown("sum", [26190.6, 3], { formats: ["money"] })).toEqual(["26,190.60", "3.00"]);
  expect(shown("sum", [0.125], { formats: ["money"] })).toEqual(["0.125"]);
  expect(shown("margin", [0.245, 1], { formats: ["percent"] })).toEqual(["24.5%", "100.0%"]);
});

test("numbers that name something stay as they are", () => {
  expect(shown("fiscalYear", [2026])).toEqual(["2026"]);
  expect(shown("order_id", [10452])).toEqual(["10452"]);
  expect(shown("till", [10452], { types: ["integer"], formats: ["id"] })).toEqual(["10452"]);
  expect(shown("area", ["90210"], { types: ["text"], formats: [null] })).toEqual(["90210"]);
  expect(shown("postcode", ["01234"])).toEqual(["01234"]);
});

test("a chart draws no year", () => {
  const table = tableOf("", [], { columns: ["store", "year", "units"], rows: [["N", 2026, 3]] });
  const series = seriesOf(table, { kind: "bar", x: "store", y: ["year", "units"] });
  expect(series.map(({ name }) => name)).toEqual(["Units"]);
});

test.each([
  ["2026-05-04 2026-05-05", "May 4|May 5"],
  ["2025-12-31 2026-01-01", "Dec 31, 2025|Jan 1, 2026"],
  ["2026-01-01T00:00:00+09:00 2026-02-01T00:00:00+09:00", "Jan 2026|Feb 2026"],
  ["2026-01 2026-02", "Jan 2026|Feb 2026"],
  ["2025-01-01 2026-01-01", "2025|2026"],
  ["2026-05-04T09:00:00 2026-05-04T10:30:00", "09:00|10:30"],
  ["2026-05-04 Total", "2026-05-04|Total"],
  ["2026-27 2026-28", "2026-27|2026-28"],
])("the axis for %s reads %s", (cells, labels) => {
  expect(axisLabels(cells.split(" ")).join("|")).toBe(labels);
});

test.each([[[]], [[0]], [[4217]], [[-30, 12]], [[0.003, 0.0007]], [[-5]], [[9e15]]])(
  "the axis for %j spans the values and zero in a few steps",
  (values: number[]) => {
    const axis = ticks(values);
    expect(axis).toContain(0);
    expect(axis[0]).toBeLessThanOrEqual(Math.min(0, ...values));
    expect(axis.at(-1)).toBeGreaterThanOrEqual(Math.max(0, ...values));
    expect(axis.length).toBeGreaterThan(1);
    expect(axis.length).toBeLessThan(8);
  },
);
