// Markdown as models write it: with maths, in Chinese and Japanese, and with signs between numbers.
import { Marked, type Token, type TokenizerExtension } from "marked";
import cjkFriendly from "marked-cjk-friendly";

export interface MathToken {
  type: "math";
  raw: string;
  tex: string;
  display: boolean;
}

// The bounds keep the search for a closing mark short.
const DISPLAYED = /^(?:\$\$([^$]{1,4000})\$\$|\\\[([\s\S]{1,4000}?)\\\])/;
const BRACKETED = /^\\\((.{1,1000}?)\\\)/;
// As in Pandoc: no space inside either dollar, and no digit after the second.
const DOLLARED = /^\$(?!\s)((?:\\.|[^\\$\n`]){1,1000})(?<!\s)\$(?!\w)/;
const PRICE_AND_WORDS = /^\d[^\\^_=]*\p{L}{2}[^\\^_=]*$/u;
// What stands between the signs of "Price ($) and cost ($)", or of "rated $$, not $$$".
const OUTSIDE_BRACKETS = /^[^([（]*[)）]|[(（]$/;
const WORDS = /^[\s,.;]+\p{L}{2}[\p{L}\s,.;]*$/u;
const HAS_OPERATOR = /[\\^_=+<>/*]/;

function displayed(source: string): MathToken | undefined {
  const [raw, dollared, bracketed = ""] = DISPLAYED.exec(source) ?? [];
  // `\[1\]` is a bracket that was escaped.
  if (!raw || (!dollared && !HAS_OPERATOR.test(bracketed))) return undefined;
  if (dollared && WORDS.test(dollared)) return undefined;
  return { type: "math", raw, tex: dollared ?? bracketed, display: true };
}

function inline(source: string, before: Token[]): MathToken | undefined {
  const [raw, tex = ""] = BRACKETED.exec(source) ?? DOLLARED.exec(source) ?? [];
  if (!raw) return displayed(source);
  const followsWord = /\w/.test(before.at(-1)?.raw.at(-1) ?? "");
  const isProse = PRICE_AND_WORDS.test(tex) || OUTSIDE_BRACKETS.test(tex);
  const isMoney = raw.startsWith("$") && (followsWord || isProse);
  return isMoney ? undefined : { type: "math", raw, tex, display: false };
}

const MATHS: TokenizerExtension[] = [
  {
    name: "math",
    level: "block",
    tokenizer(source) {
      const token = displayed(source);
      const rest = token && /^ *(\n|$)/.exec(source.slice(token.raw.length))?.[0];
      return token && rest !== undefined ? { ...token, raw: token.raw + rest } : undefined;
    },
  },
  { name: "math", level: "inline", start: (source) => source.indexOf("$"), tokenizer: inline },
];

/** "2*3*4" is a product and "10~20" a range. As marks, the signs would vanish and join the numbers. */
const betweenDigits = (source: string, before = "") =>
  /\d/.test(before) && /^(\*|~~)\d/.test(source);

const dialect = new Marked(cjkFriendly(), {
  gfm: true,
  breaks: true,
  extensions: MATHS,
  // False hands the text on to the usual rule, and undefined leaves it as text.
  tokenizer: {
    emStrong: (source, _, before) => (betweenDigits(source, before) ? undefined : false),
    del: (source, _, before) =>
      source.startsWith("~~") && !betweenDigits(source, before) ? false : undefined,
  },
});

export const lex = (source: string): Token[] => dialect.lexer(source);
