import type { Token } from "marked";
import { expect, test } from "vitest";
import { BlockSplitter, repair } from "./blocks";

const PARTS = [
  "# Title\n",
  "Plain **bold** and `code`.\n",
  "\n",
  "\n\n",
  "- one\n- two\n",
  "1. first\n\n2. second\n",
  "  indented\n",
  "> quoted\n",
  "```js\nconst a = 1;\n\nb();\n```\n",
  "| a | b |\n|---|--:|\n| 1 | 2 |\n",
  "---\n",
  "<div>\nraw\n</div>\n",
  "Windows\r\nlines\r\n",
  "[ref]\n\n[ref]: https://example.com\n",
];

function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

const visible = (tokens: Token[]) => tokens.filter(({ type }) => type !== "space");
const withoutRaw = (tokens: Token[]) =>
  JSON.stringify(visible(tokens), (key, value) => (key === "raw" ? undefined : value));

test("a reply that streamed in any pieces ends as the same blocks as one read whole", () => {
  for (let seed = 1; seed <= 400; seed++) {
    const random = seeded(seed);
    const text = Array.from({ length: 12 }, () => PARTS[random(PARTS.length)]).join("");
    const splitter = new BlockSplitter();
    for (let end = 0; end < text.length; end += 1 + random(9)) {
      splitter.split(text.slice(0, end), true);
    }
    const whole = new BlockSplitter().split(text, false);
    expect(withoutRaw(splitter.split(text, false)), text).toBe(withoutRaw(whole));
  }
});

test("a finished block is not parsed again", () => {
  const splitter = new BlockSplitter();
  const [first] = splitter.split("One.\n\nTwo.\n\nThree.\n\nFo", true);
  expect(splitter.split("One.\n\nTwo.\n\nThree.\n\nFour.", true)[0]).toBe(first);
});

test("text that replaces the reply starts afresh", () => {
  const splitter = new BlockSplitter();
  splitter.split("One.\n\nTwo.\n\nThree.\n\nFour.", true);
  expect(splitter.split("Other.", true).map(({ raw }) => raw)).toEqual(["Other."]);
});

test.each([
  ["a **bold", "a **bold**"],
  ["a **", "a"],
  ["run `ls", "run `ls`"],
  ["see [the docs](https://exa", "see the docs"],
  ["`a ** b` is power", "`a ** b` is power"],
])("%j is shown as %j while it streams", (open, shown) => {
  expect(repair(open)).toBe(shown);
});
