// The interface's text. Its English is the key, so English costs no request and never goes missing.
import { signal } from "@preact/signals";

/** A translation, or one for each plural category of the language. */
export type Wording = string | Partial<Record<Intl.LDMLPluralRule, string>>;
export type Strings = Record<string, Wording>;
type Values = Record<string, string | number>;

/** The files in languages/. */
export const BUILT_IN = ["de", "es", "fr", "ja", "pt", "zh"];

/** `locale` is for dates and numbers, and may name a region where `tag` does not. */
export const language = signal<{ tag: string; locale?: string; strings: Strings }>({
  tag: "en",
  strings: {},
});

/** `english` in the reader's language, with each `{name}` filled in. */
export function t(english: string, values: Values = {}): string {
  const wording = wordingOf(english);
  return fill(typeof wording === "string" ? wording : english, values);
}

/** As `t`, for a text that depends on `{count}`. `other` is its key. */
export function plural(count: number, one: string, other: string): string {
  const wording = wordingOf(other);
  if (typeof wording === "string") return fill(wording, { count });
  const form = wording?.[new Intl.PluralRules(language.value.tag).select(count)] ?? wording?.other;
  return fill(form ?? (count === 1 ? one : other), { count });
}

/** Marks the text of a constant, which goes through `t` where it is shown. */
export const msg = (english: string) => english;

export function wordingOf(english: string): Wording | undefined {
  const { strings } = language.value;
  return Object.hasOwn(strings, english) ? strings[english] : undefined;
}

function fill(text: string, values: Values): string {
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => {
    if (!Object.hasOwn(values, name)) return placeholder;
    return values[name]?.toLocaleString(language.value.locale) ?? "";
  });
}
