// The address bar is the page's state. Every address is relative, so any mount prefix works.
import { signal } from "@preact/signals";
import { isPlainClick } from "../ui/links";

export const base = new URL(".", location.href);
export const address = signal(new URL(location.href));

addEventListener("popstate", () => {
  address.value = new URL(location.href);
});

export function navigate(href: string, { replace = false } = {}): void {
  const url = new URL(href, base);
  if (url.href === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  address.value = url;
}

/** The props of a link that changes the page without loading it again. */
export function linkTo(href: string, current = false) {
  const onClick = (event: MouseEvent) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    navigate(href);
  };
  return { href, onClick, "aria-current": current ? ("page" as const) : undefined };
}
