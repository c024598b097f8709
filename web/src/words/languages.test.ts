import { describe, expect, test } from "vitest";
import { choose } from "./choose";
import { directionOf } from "./direction";
import { errorText } from "./errors";
import { BUILT_IN, language, plural, type Strings, t } from "./words";

const SOURCES = import.meta.glob<string>(["../**/*.{ts,tsx}", "!../**/*.test.ts"], {
  eager: true,
  query: "?raw",
  import: "default",
});
const LANGUAGES = import.meta.glob<Strings>("./languages/*.json", {
  eager: true,
  import: "default",
});
const USE = /\b(?:t|msg)\(\s*(".*?")[,)]|\bplural\(\s*[^,]+,\s*".*?",\s*(".*?")/g;

const used = Object.values(SOURCES).flatMap((source) =>
  [...source.matchAll(USE)].map(([, text, other]) => JSON.parse(text ?? other ?? "") as string),
);
const keys = [...new Set(used)].sort();
const placeholders = (text: string) => [...new Set(text.match(/\{\w+\}|`[^`]+`/g))].sort();

test("each built-in language has its file", () => {
  const tags = Object.keys(LANGUAGES).map((file) => file.replace(/.*\/|\.json/g, ""));
  expect(tags).toEqual(BUILT_IN);
});

describe.each(Object.entries(LANGUAGES))("%s", (_, strings) => {
  test("has every text of the interface, and no other", () => {
    expect(Object.keys(strings).sort()).toEqual(keys);
  });

  test("keeps each text's placeholders and code", () => {
    for (const [english, wording] of Object.entries(strings)) {
      for (const form of typeof wording === "string" ? [wording] : Object.values(wording)) {
        expect(placeholders(form), english).toEqual(placeholders(english));
      }
    }
  });
});

test.each([
  ["de", ["fr-FR"], { tag: "de", locale: "de" }],
  ["pt_BR", ["en-US"], { tag: "pt-BR", locale: "pt-BR" }],
  ["en", ["en-GB"], { tag: "en", locale: "en-GB" }],
  [null, ["nl-NL", "de-CH"], { tag: "de-CH", locale: "de-CH" }],
  ["{{ lang }}", ["nl-NL"], { tag: "en", locale: "nl-NL" }],
])("a page in %j, in a browser with %j, gets %j", (asked, browser, expected) => {
  expect(choose(asked, browser, ["de", "fr", "pt"])).toEqual(expected);
});

test("texts, counts and the server's errors are said in the reader's language", () => {
  language.value = { tag: "de", locale: "de", strings: LANGUAGES["./languages/de.json"] ?? {} };
  const rows = (count: number) => plural(count, "{count} row", "{count} rows");
  expect([rows(1), rows(1200), t("constructor")]).toEqual([
    "1 Zeile",
    "1.200 Zeilen",
    "constructor",
  ]);
  expect(errorText({ code: "RATE_LIMITED", message: "Too many." })).toMatch(/^Ein Limit/);
  const tooLong = "Message must be at most 200,000 characters.";
  expect(errorText({ code: "VALIDATION_ERROR", message: tooLong })).toBe(
    "Das Feld „Nachricht“ darf höchstens 200.000 Zeichen haben.",
  );
  const picture = "$& {count}.png is a picture, which cannot be read here.";
  expect(errorText({ code: "VALIDATION_ERROR", message: picture })).toMatch(
    /^\$& \{count\}.png ist/,
  );
});

test.each([
  ["Frontdesk هو مساعد للبيانات", "rtl"],
  ["Microsoft Azure OpenAI Service متاح الآن", "rtl"],
  ["The Arabic for sales is مبيعات", "ltr"],
  ["Plain", "auto"],
])("%j runs %s", (text, direction) => {
  expect(directionOf(text)).toBe(direction);
});
