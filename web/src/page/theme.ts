import { effect, signal } from "@preact/signals";
import { Shelf } from "../state/shelf";

export const THEMES = { "light dark": "System", light: "Light", dark: "Dark" };

const shelf = new Shelf();
/** A value of the CSS property `color-scheme`. */
export const theme = signal(shelf.get<string>("theme") ?? "light dark");

effect(() => {
  document.documentElement.style.colorScheme = theme.value;
  shelf.set("theme", theme.value);
});
