// Kitchen serves a plugin's tab and JSON, and no other file. So a part's code comes as JSON.
import type * as Parts from "../parts";

async function load(name: string) {
  const response = await fetch(`/api/plugins/frontdesk/part?name=${name}`);
  if (!response.ok) throw new Error(`The plugin has no part called ${name}.`);
  const { code } = await response.json();
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  return import(/* @vite-ignore */ url).finally(() => URL.revokeObjectURL(url));
}

export const loadHighlighter: typeof Parts.loadHighlighter = () => load("highlight");
export const loadTypesetter: typeof Parts.loadTypesetter = () => load("typeset");
export const loadLanguage: typeof Parts.loadLanguage = async (tag) => (await load(tag)).default;
