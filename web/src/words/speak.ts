import { loadLanguage } from "../parts";
import { choose, entriesFor, primaryOf } from "./choose";
import { BUILT_IN, language, type Strings } from "./words";

/** A host's own texts, by language. */
export type HostsStrings = Record<string, Strings>;

const RIGHT_TO_LEFT = ["ar", "fa", "he", "ur"];
const PATIENCE_MS = 5_000;
let latest: object | undefined;

/** Sets the language: `asked`, else the browser's. What fails to load stays in English. */
export async function speak(
  root: HTMLElement,
  asked: string | null,
  coming: Promise<HostsStrings>,
): Promise<void> {
  const mine = {};
  latest = mine;
  const hosts = await coming.catch(() => ({}));
  const { tag, locale } = choose(asked, navigator.languages, [...BUILT_IN, ...Object.keys(hosts)]);
  const primary = primaryOf(tag);
  const ours = BUILT_IN.includes(primary) ? await loadLanguage(primary).catch(() => ({})) : {};
  if (latest !== mine) return;
  root.lang = tag;
  root.dir = RIGHT_TO_LEFT.includes(primary) ? "rtl" : "ltr";
  const variant = locale && primaryOf(locale) === primary ? locale : tag;
  const strings = Object.assign({}, ours, ...entriesFor(variant, hosts));
  language.value = { tag, locale, strings };
}

export async function stringsAt(base: URL): Promise<HostsStrings> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(new URL("strings.json", base), { signal });
  return response.ok ? response.json() : {};
}
