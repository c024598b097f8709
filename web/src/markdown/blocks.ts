import type { Token } from "marked";
import { lex } from "./dialect";

// A link definition, or the end of a formula, changes earlier blocks: the whole is parsed once more.
const REACHES_BACK = /^ {0,3}\[.+\]:|\$\$|\\\]/m;

/**
 * Splits growing Markdown into blocks. A finished block is parsed once and keeps its identity, so
 * the cost of a delta depends on the last blocks and not on the whole reply.
 */
export class BlockSplitter {
  private settled: Token[] = [];
  private settledText = "";

  split(markdown: string, streaming: boolean): Token[] {
    const text = markdown.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.settledText) || (!streaming && REACHES_BACK.test(text))) {
      this.settled = [];
      this.settledText = "";
    }
    const tail = lex(text.slice(this.settledText.length));
    if (!streaming) return [...this.settled, ...tail];

    // The last two stay open: "2" after a list is a paragraph until its dot makes it an item.
    const starts = tail.flatMap((token, index) => (token.type === "space" ? [] : [index]));
    const cut = starts.at(-2) ?? 0;
    const open = tail.slice(cut).reduce((raw, token) => raw + token.raw, "");
    if (cut && text.endsWith(open)) {
      this.settled.push(...tail.splice(0, cut));
      this.settledText = text.slice(0, text.length - open.length);
    }
    const last = tail.at(-1);
    if (last && last.type !== "code") {
      const repaired = repair(last.raw);
      if (repaired !== last.raw) tail.splice(-1, 1, ...lex(repaired));
    }
    return [...this.settled, ...tail];
  }
}

/** Closes what the last line left open, for display only, so that no raw marks flash by. */
export function repair(block: string): string {
  const start = block.lastIndexOf("\n") + 1;
  const before = block.slice(0, start);
  const line = block.slice(start);
  if (block.includes("```")) return block;
  const odd = (text: string, mark: string) => text.split(mark).length % 2 === 0;
  if (odd(line, "`")) return line.endsWith("`") ? block.slice(0, -1) : `${block}\``;

  let mended = line.replace(/!?\[([^[\]]*)\]\([^()]*$/, "$1");
  for (const mark of ["**", "~~"]) {
    if (!odd(mended.replace(/`[^`]*`/g, ""), mark)) continue;
    const bare = mended.replace(/[\s*~]{1,8}$/, "");
    mended = odd(bare, mark) ? bare + mark : bare;
  }
  return before + mended;
}
