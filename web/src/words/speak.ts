import { choose, entriesFor, primaryOf } from "./choose";
import { language, type Strings } from "./words";

const BUILT_IN = Object.fromEntries(
  Object.entries(import.meta.glob<Strings>("./languages/*.json", { import: "default" })).map(
    ([file, load]) => [file.replace(/.*\/|\.json/g, ""), load],
  ),
);
const RIGHT_TO_LEFT = ["ar", "fa", "he", "ur"];
const PATIENCE_MS = 5_000;
let latest: object | undefined;

/** Sets the language: `asked`, else the browser's. What fails to load stays in English. */
export async function speak(root: HTMLElement, base: URL, asked: string | null): Promise<void> {
  const mine = {};
  latest = mine;
  const hosts = await hostsStrings(base).catch(() => ({}));
  const offered = [...Object.keys(BUILT_IN), ...Object.keys(hosts)];
  const { tag, locale } = choose(asked, navigator.languages, offered);
  const ours = await BUILT_IN[primaryOf(tag)]?.().catch(() => ({}));
  if (latest !== mine) return;
  root.lang = tag;
  root.dir = RIGHT_TO_LEFT.includes(primaryOf(tag)) ? "rtl" : "ltr";
  const variant = locale && primaryOf(locale) === primaryOf(tag) ? locale : tag;
  const strings = Object.assign({}, ours, ...entriesFor(variant, hosts));
  language.value = { tag, locale, strings };
}

async function hostsStrings(base: URL): Promise<Record<string, Strings>> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(new URL("strings.json", base), { signal });
  return response.ok ? response.json() : {};
}
