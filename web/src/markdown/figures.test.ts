import type { Token } from "marked";
import { expect, test } from "vitest";
import type { Figure } from "../types";
import { lex } from "./dialect";
import { cutAtFigures, tagged, untagged } from "./figures";

/** The Markdown and figures of a text in which each figure stands between « and ». */
function answer(marked: string) {
  const figures: Figure[] = [];
  let markdown = "";
  for (const [index, text] of marked.split(/[«»]/).entries()) {
    if (index % 2) figures.push({ text, start: [...markdown].length } as Figure);
    markdown += text;
  }
  return { markdown, figures };
}

const shown = (parts: ReturnType<typeof cutAtFigures>) =>
  parts.map((part) => (typeof part === "string" ? part : `«${part.text}»`)).join("");

test.each([
  "12 stores sold «12» tents, and not 12.",
  "😀😀 made «$4,217.50», or about «$4.2k».",
  "合计：«４２»件",
  "«7»«8»",
])("%j is cut where the server said, and nowhere else", (marked) => {
  const { markdown, figures } = answer(marked);
  expect(shown(cutAtFigures(tagged(markdown, figures), figures))).toBe(marked);
});

test.each([
  "**«$4,217.50»**, _«7»_ and **«24%»** of `«31»`",
  "**合计：**«42»件 \\«$5» to «$9»",
  "| a |\n|---|\n| «-3» |\n\n1. «1»\n2. «2»\n\n> «10»~«20»",
])("tags change nothing in how %j is parsed", (marked) => {
  const { markdown, figures } = answer(marked);
  const text = (tokens: Token[]) => untagged(JSON.stringify(tokens));
  expect(text(lex(tagged(markdown, figures)))).toBe(text(lex(markdown)));
});

test("a model cannot write a tag, and a figure that is not at its place marks nothing", () => {
  const figures = [{ text: "12", start: 0 } as Figure];
  expect(cutAtFigures(tagged("99\ufdd00\ufdd1", figures), figures)).toHaveLength(1);
});
