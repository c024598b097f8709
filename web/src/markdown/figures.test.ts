import { expect, test } from "vitest";
import { figureFinder } from "./figures";

const source = (id: string, ...figures: string[]) => ({
  ...{ id, label: id, href: null, partial: false },
  figures,
});
const find = figureFinder([source("sales", "$4,217.00", "12"), source("stock", "12")]);
const found = (text: string) => find(text).filter((part) => typeof part !== "string");

test("a figure is tied to each source that holds it", () => {
  const ties = found("12 orders made $4,217.00.").map(({ text, sources }) => [
    text,
    sources.length,
  ]);
  expect(ties).toEqual([
    ["12", 2],
    ["$4,217.00", 1],
  ]);
});

test("digits inside a longer number, a time or a code are not a figure", () => {
  expect(found("112, 12.5, 3.12, 12:30 and A12")).toEqual([]);
});
