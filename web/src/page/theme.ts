import { effect, signal } from "@preact/signals";
import { Shelf } from "../state/shelf";
import { msg } from "../words/words";

export const THEMES = { "light dark": msg("System"), light: msg("Light"), dark: msg("Dark") };

const shelf = new Shelf();
/** A value of the CSS property `color-scheme`. */
export const theme = signal(shelf.get<string>("theme") ?? "light dark");

effect(() => {
  document.documentElement.style.colorScheme = theme.value;
  shelf.set("theme", theme.value);
});
