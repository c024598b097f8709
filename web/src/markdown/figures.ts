// The server gives each figure's place in the Markdown, but the parser's tokens have no places.
// So a figure is tagged in the source, and found again in whichever token it lands in. No I/O.
import type { Figure } from "../types";

// Unicode reserves these two for a program's own use. After a digit they change no parse.
const OPEN = "\ufdd0";
const CLOSE = "\ufdd1";
const TAG = /\ufdd0(\d+)\ufdd1/g;

export interface Cited {
  text: string;
  figure: Figure;
}

/** The figure's text, cut where its tag goes. */
function halves({ text }: Figure): [string, string] {
  const head = /^.*?\p{N}/u.exec(text)?.[0] ?? /^./u.exec(text)?.[0] ?? "";
  return [head, text.slice(head.length)];
}

export function tagged(markdown: string, figures: Figure[]): string {
  const clean = markdown.replace(/[\ufdd0\ufdd1]/g, "\ufffd");
  if (!figures.length) return clean;
  const points = [...clean];
  const result = [...points];
  for (const [index, figure] of figures.entries()) {
    const head = [...halves(figure)[0]];
    const end = figure.start + head.length;
    if (!head.length || points.slice(figure.start, end).join("") !== head.join("")) continue;
    result[end - 1] += `${OPEN}${index}${CLOSE}`;
  }
  return result.join("");
}

export const untagged = (text: string) => text.replace(TAG, "");

/** Cuts a token's text at its figures. Of one that runs over several tokens, it has its part. */
export function cutAtFigures(text: string, figures: Figure[]): (string | Cited)[] {
  const [first = "", ...rest] = text.split(TAG);
  const parts: (string | Cited)[] = [];
  let before = first;
  for (let at = 0; at < rest.length; at += 2) {
    const figure = figures[Number(rest[at])];
    const after = rest[at + 1] ?? "";
    if (!figure) {
      before += after;
      continue;
    }
    let [head, tail] = halves(figure);
    while (!before.endsWith(head)) head = head.slice(1);
    while (!after.startsWith(tail)) tail = tail.slice(0, -1);
    parts.push(before.slice(0, before.length - head.length), { text: head + tail, figure });
    before = after.slice(tail.length);
  }
  return [...parts, before];
}
