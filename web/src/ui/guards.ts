// What every screen needs, however it was drawn: no stray second click, and no lost focus.
import { useLayoutEffect, useState } from "preact/hooks";

const CONTROLS = "button, a, summary, label, input";
const TOGGLES = "[aria-pressed]";
const SETTLE_MS = 500;

/** Holds for as long as `root` lives. */
export function guard(root: HTMLElement): void {
  ignoreStrayClicks(root);
  keepFocus(root);
}

/**
 * A first click can put another control under the pointer, and the second one is not meant for it.
 * Nor is it meant to undo the first, as it would on a toggle.
 */
function ignoreStrayClicks(root: HTMLElement): void {
  let first: { control: Element | null; name?: string | null } = { control: null };
  const check = (event: MouseEvent) => {
    const control = (event.target as Element).closest(CONTROLS);
    const name = control?.ariaLabel ?? control?.textContent;
    if (event.detail <= 1) {
      first = { control, name };
      return;
    }
    const same = control === first.control && name === first.name;
    if (!control || (same && !control.matches(TOGGLES))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("click", check, { capture: true });
}

/** When the control with the focus is removed or disabled, the focus stays inside, where the keys work. */
function keepFocus(root: HTMLElement): void {
  let focused: Element | null = null;
  root.addEventListener("focusin", ({ target }) => {
    focused = target as Element;
  });
  root.addEventListener("focusout", ({ target }) => {
    queueMicrotask(() => {
      if (focused && focused === target && isUsable(focused)) focused = null;
    });
  });
  const rescue = () => {
    if (!focused || isUsable(focused)) return;
    const movedOn = !focused.isConnected && document.activeElement !== document.body;
    focused = null;
    if (movedOn) return;
    const scope = root.querySelector("dialog[open]") ?? root;
    // On a phone the keyboard would cover what the reader came for.
    const composer = matchMedia("(pointer: coarse)").matches ? [] : [".composer textarea:enabled"];
    const homes = [...composer, ":is(h1, h2)[tabindex]", "button"].flatMap((selector) => [
      ...scope.querySelectorAll<HTMLElement>(selector),
    ]);
    homes.find((home) => home.checkVisibility() && !home.closest("[inert]"))?.focus();
  };
  const changes = { childList: true, subtree: true, attributeFilter: ["disabled", "data-busy"] };
  new MutationObserver(rescue).observe(root, changes);
}

/** By selectors alone: this runs at each change, and asking for styles would make it slow. */
const isUsable = (control: Element) =>
  control.isConnected && !control.matches(":disabled, [data-busy=true] .when-idle");

/** False just after `layout` has changed: a tap that lands then was aimed at what stood there. */
export function useSettled(layout: string): boolean {
  const [settled, setSettled] = useState<string | null>(null);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(layout), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [layout]);
  return settled === layout;
}
