// The large files that few pages need. Kitchen's build replaces this module with kitchen/parts.ts.
import type { Strings } from "./words/words";

export const loadHighlighter = () => import("./markdown/highlight");
export const loadTypesetter = () => import("./markdown/typeset");
export const loadLanguage = async (tag: string): Promise<Strings> =>
  (await import(`./words/languages/${tag}.json`)).default;
