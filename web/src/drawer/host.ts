import type { Token } from "../net/bearer";
import type { ExtraHeaders } from "../net/client";
import type { Shelf } from "../state/shelf";
import type { View } from "../surfaces/surface";

/** What the `<frontdesk-chat>` element tells its panel. */
export interface Host {
  base: URL;
  heading: string;
  agent: string | null;
  lang: string | null;
  token?: Token;
  headers: ExtraHeaders;
  open: boolean;
  autoFocus: boolean;
  shelf: Shelf;
  view(): View;
  close(): void;
  /** Marks the button of a closed drawer, and tells the page if the chat is out of sight. */
  callAttention(reason: string): void;
}

export interface Drawer {
  update(host: Host): void;
  remove(): void;
}
