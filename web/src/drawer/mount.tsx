import { render } from "preact";
import type { Token } from "../net/client";
import type { Shelf } from "../state/shelf";
import css from "../styles/drawer.css?inline";
import type { View } from "../surfaces/concierge";
import { addStyles } from "../ui/shadow";
import { Panel } from "./Panel";

/** What the `<frontdesk-chat>` element tells its panel. */
export interface Host {
  base: URL;
  heading: string;
  agent: string | null;
  token?: Token;
  open: boolean;
  autoFocus: boolean;
  shelf: Shelf;
  view(): View;
  close(): void;
}

export interface Drawer {
  update(host: Host): void;
  remove(): void;
}

export function createDrawer(root: ShadowRoot): Drawer {
  const container = root.appendChild(document.createElement("div"));
  container.className = "desk";
  addStyles(root, css);
  return {
    update: (host) => render(<Panel host={host} />, container),
    remove() {
      render(null, container);
      container.remove();
    },
  };
}
