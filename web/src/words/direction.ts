const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
// Names of products and people are often in Latin letters, so less than half is enough.
const ENOUGH = 0.4;
const LONG_NAME = /\b[A-Z]\w*(?: [A-Z]\w*)+/g;
const SAMPLE_CHARS = 2_000;

/** By the share of its words, of which a name is one. The browser's `auto` goes by the first letter alone. */
export function directionOf(text: string): "rtl" | "ltr" | "auto" {
  const sample = text.slice(0, SAMPLE_CHARS);
  if (!RIGHT_TO_LEFT.test(sample)) return "auto";
  const shortened = sample.replace(LONG_NAME, "Name");
  const words = shortened.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const leftward = words.filter((word) => RIGHT_TO_LEFT.test(word));
  return leftward.length >= words.length * ENOUGH ? "rtl" : "ltr";
}
