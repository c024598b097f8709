/** `target` as an absolute URL, unless following it could run a script. */
export function safeHref(target: string | null | undefined): string | undefined {
  if (!target || !URL.canParse(target, location.href)) return undefined;
  const url = new URL(target, location.href);
  return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : undefined;
}

/** False for the clicks that ask the browser for a new tab or window. */
export function isPlainClick(event: MouseEvent): boolean {
  return !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
}
