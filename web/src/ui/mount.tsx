import { type ComponentChildren, render } from "preact";
import type { Client } from "../net/client";
import { ClientContext } from "./remote";
import { Toast } from "./Toast";

/** Draws `view` into `element`, with what every part of it expects around it. */
export function mount(element: Element, client: Client, view: ComponentChildren): void {
  render(
    <ClientContext.Provider value={client}>
      {view}
      <Toast />
    </ClientContext.Provider>,
    element,
  );
}
