import { expect, test } from "vitest";
import { type Cell, formatter, type Row, sorted } from "./cells";
import { ticks } from "./ticks";

const rowsOf = (cells: Cell[]) => cells.map((cell) => [cell]) as Row[];
const english = new Intl.NumberFormat().format(1000.5) === "1,000.5";

function shown(name: string, cells: Cell[]): string[] {
  const table = { columns: [name], rows: rowsOf(cells), total: null, chart: null };
  return cells.map(formatter(table, 0));
}

test("numbers sort by value, also as text, and empty cells come last both ways", () => {
  const rows = rowsOf(["10.5", null, -3, "9"]);
  expect(sorted(rows, 0, false).flat()).toEqual([-3, "9", "10.5", null]);
  expect(sorted(rows, 0, true).flat()).toEqual(["10.5", "9", -3, null]);
});

test.runIf(english)("a column's numbers line up, and none loses a digit", () => {
  expect(shown("total", [4217.5, 0.1 + 0.2, null])).toEqual(["4,217.5", "0.3", "–"]);
  expect(shown("total", ["12345678901234567890.10"])).toEqual(["12,345,678,901,234,567,890.10"]);
  expect(shown("rate", [1.5e-9])).toEqual(["0.0000000015"]);
});

test("numbers that name something stay as they are", () => {
  expect(shown("year", [2026])).toEqual(["2026"]);
  expect(shown("order_id", [10452])).toEqual(["10452"]);
  expect(shown("postcode", ["01234"])).toEqual(["01234"]);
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
