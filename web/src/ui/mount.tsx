import { type ComponentChildren, render } from "preact";
import { guard } from "./guards";
import { Toast } from "./Toast";

/** Draws `view` into `element`, with what every part of it expects around it. */
export function mount(element: HTMLElement, view: ComponentChildren): void {
  guard(element);
  render(
    <>
      {view}
      <Toast />
    </>,
    element,
  );
}
