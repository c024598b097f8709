import { expect, test } from "vitest";
import { lex } from "./dialect";

/** The kinds of token in a text, other than plain text. */
function kinds(markdown: string): string[] {
  const types = JSON.stringify(lex(markdown)).matchAll(/"type":"(\w+)"/g);
  const plain = ["text", "paragraph", "space", "escape", "br"];
  return [...types].map(([, type = ""]) => type).filter((type) => !plain.includes(type));
}

test.each([
  "From $5 to $9, or $5-$9, or $5/$9.",
  "5$/day or 9$/week",
  "It costs $5 (in US$).",
  "Price ($) and cost ($)",
  "Sales ($k) and cost (US$)",
  "单价（$）和成本（$）",
  "Rated $$, or $$.",
  "$$ is cheap and $$$ is dear",
  "$HOME/$USER",
  "价格从$5到$9",
  "10~20 tents and 30~40 packs",
  "10~~20 tents and 30~~40 packs",
  "about ~5 and ~7~",
  "2*3*4",
  "See \\[1\\].",
])("%j is only text", (markdown) => {
  expect(kinds(markdown)).toEqual([]);
});

test.each([
  ["So $x^2$ and \\(y\\) hold.", ["math", "math"]],
  ["On $[0, 1)$, $f(x)$ is $$ y $$", ["math", "math", "math"]],
  ["其中$x$是", ["math"]],
  ["$2x + 1$ costs $5", ["math"]],
  ["$$\na\n\n- b\n$$\n\nThen", ["math"]],
  ["Hence:\n\\[\n\\frac{a_1}{b_1}\n\\]", ["math"]],
  ["`$x$`", ["codespan"]],
  ["**合计：**42件", ["strong"]],
  ["~~gone~~ and *so*", ["del", "em"]],
])("%j has %j", (markdown, expected) => {
  expect(kinds(markdown)).toEqual(expected);
});
