import type { Source } from "../types";

export interface Figure {
  text: string;
  sources: Source[];
}

/** Makes a function that cuts a text at each figure that stands in a source, whole numbers only. */
export function figureFinder(sources: Source[]): (text: string) => (string | Figure)[] {
  const figures = [...new Set(sources.flatMap((source) => source.figures))].filter(Boolean);
  if (!figures.length) return (text) => [text];
  const choices = figures
    .sort((a, b) => b.length - a.length)
    .map((figure) => figure.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  // Not inside a longer number, a date, a time or a code such as A12.
  const pattern = new RegExp(
    `(?<![\\p{Nd}A-Za-z_]|\\p{Nd}[.,:/])(${choices.join("|")})(?![.,:/]?\\p{Nd})`,
    "u",
  );
  return (text) =>
    text.split(pattern).map((part, index) => {
      if (index % 2 === 0) return part;
      return { text: part, sources: sources.filter((source) => source.figures.includes(part)) };
    });
}
