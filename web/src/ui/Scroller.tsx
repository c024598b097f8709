import type { ComponentChildren } from "preact";

/** A box that may scroll, and so has to be reachable by keyboard. */
export function Scroller(props: { label: string; class?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y: Safari does not focus a scrolling box unless it has a tab index.
    <div class={`scroller ${props.class ?? ""}`} role="group" aria-label={props.label} tabIndex={0}>
      {props.children}
    </div>
  );
}
