// A hidden tab says that something waits: in its title, and on the icon of an installed page.
import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const waiting = signal<string | null>(null);

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  waiting.value = null;
  navigator.clearAppBadge?.().catch(() => null);
});

export function callAttention(reason: string): void {
  if (!document.hidden) return;
  waiting.value = reason;
  navigator.setAppBadge?.().catch(() => null);
}

export function useTitle(title: string): void {
  const reason = waiting.value;
  // Not `useEffect`, which waits for a frame that a hidden tab does not draw.
  useLayoutEffect(() => {
    document.title = `${reason ? `● ${reason} · ` : ""}${title} · Frontdesk`;
    return () => {
      document.title = "Frontdesk";
    };
  }, [title, reason]);
}
