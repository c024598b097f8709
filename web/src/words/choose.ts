// Which language to speak. No I/O.

export const primaryOf = (tag: string) => tag.toLowerCase().replace(/-.*/, "");

/** The first wish that can be met. The browser's own variant of it formats dates and numbers. */
export function choose(asked: string | null, browser: readonly string[], offered: string[]) {
  const spoken = new Set(["en", ...offered.map(primaryOf)]);
  const wishes = [asked?.replaceAll("_", "-") ?? "", ...browser].filter(isTag);
  const tag = wishes.find((wish) => spoken.has(primaryOf(wish)));
  if (!tag) return { tag: "en", locale: wishes[0] };
  const variant = wishes.find((wish) => wish.includes("-") && primaryOf(wish) === primaryOf(tag));
  return { tag, locale: variant ?? tag };
}

/** The entries for `tag`, the most general first: "pt", then "pt-BR". */
export function entriesFor<T>(tag: string, byTag: Record<string, T>): T[] {
  return Object.entries(byTag)
    .filter(([other]) => `${tag}-`.toLowerCase().startsWith(`${other.toLowerCase()}-`))
    .sort(([a], [b]) => a.length - b.length)
    .map(([, entry]) => entry);
}

function isTag(text: string): boolean {
  try {
    return Intl.getCanonicalLocales(text).length > 0;
  } catch {
    return false;
  }
}
