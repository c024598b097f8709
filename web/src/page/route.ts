// The address bar is the page's state. Every address is relative, so any mount prefix works.
import { signal } from "@preact/signals";
import { isPlainClick } from "../ui/links";

export const base = new URL(".", location.href);
/** Why the sign-in link that led here was refused, if it was. */
export const badLink = takeParameter("signedOut");
export const address = signal(new URL(location.href));

function takeParameter(name: string): string | null {
  const url = new URL(location.href);
  const value = url.searchParams.get(name);
  url.searchParams.delete(name);
  if (value) history.replaceState(null, "", url);
  return value;
}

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
