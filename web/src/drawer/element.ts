// embed.js: only the element and its button. The chat itself is fetched when it first opens.

import type { Token } from "../net/bearer";
import { csrfHeader } from "../net/csrf";
import { Shelf } from "../state/shelf";
import css from "../styles/launcher.css?inline";
import { addStyles } from "../ui/shadow";
import type { Drawer, Host } from "./host";
import { createLauncher, launcherWords } from "./launcher";

declare const DRAWER_MODULE: string;

const base = new URL(".", (document.currentScript as HTMLScriptElement).src);

class FrontdeskChat extends HTMLElement {
  static observedAttributes = ["open", "agent", "token", "heading", "lang"];

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #label = document.createElement("span");
  readonly #launcher = createLauncher(this.#label);
  readonly #pageLanguage = new MutationObserver(() => this.#update());
  #drawer?: Drawer;
  #loading = false;
  #failures = 0;
  #connected = false;
  #focusInside = false;
  #token?: Token;
  #filters?: Record<string, unknown>;

  constructor() {
    super();
    this.#launcher.onclick = () => {
      this.open = true;
    };
    addStyles(this.#root, css);
    this.#root.append(this.#launcher);
  }

  get open(): boolean {
    return this.hasAttribute("open");
  }

  set open(open: boolean) {
    this.toggleAttribute("open", open);
  }

  get token(): Token | undefined {
    return this.#token ?? this.getAttribute("token") ?? undefined;
  }

  set token(token: Token | undefined) {
    this.#token = token;
    this.#update();
  }

  /** Read when a question is sent. A malformed attribute throws, which stops the send. */
  get filters(): Record<string, unknown> | undefined {
    return this.#filters ?? JSON.parse(this.getAttribute("filters") || "null") ?? undefined;
  }

  set filters(filters: Record<string, unknown> | string | undefined) {
    // Frameworks set a property where there is one, even for what was written as an attribute.
    if (typeof filters === "string") this.setAttribute("filters", filters);
    this.#filters = typeof filters === "string" ? undefined : filters;
  }

  connectedCallback(): void {
    // What the page set before this script ran hides the accessors.
    for (const name of ["token", "filters", "open"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    if (this.#shelf.get("open")) this.open = true;
    this.#pageLanguage.observe(document.documentElement, { attributeFilter: ["lang"] });
    this.#connected = true;
    this.#update();
  }

  disconnectedCallback(): void {
    this.#connected = false;
    this.#pageLanguage.disconnect();
    this.#drawer?.remove();
    this.#drawer = undefined;
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (!this.#connected || before === now) return;
    // A drawer that comes back with the page does not take the focus from it.
    if (name === "open") this.#focusInside = this.open;
    this.#update();
    if (name === "open") this.dispatchEvent(new Event("toggle"));
  }

  /** What is remembered across page loads, in this tab. */
  get #shelf(): Shelf {
    return new Shelf("frontdesk", "sessionStorage").within(base.href, this.#agent ?? "");
  }

  get #agent(): string | null {
    return this.getAttribute("agent") || null;
  }

  get #lang(): string | null {
    return this.closest("[lang]")?.getAttribute("lang") ?? null;
  }

  get #host(): Host {
    const words = launcherWords(this.#lang);
    return {
      base,
      heading: this.getAttribute("heading") || (this.#agent ? words.chat : words.concierge),
      agent: this.#agent,
      lang: this.#lang,
      token: this.token,
      headers: () =>
        csrfHeader({
          header: this.getAttribute("csrf-header"),
          token: this.getAttribute("csrf-token"),
          cookie: this.getAttribute("csrf-cookie"),
        }),
      open: this.open,
      autoFocus: this.open && this.#focusInside,
      shelf: this.#shelf,
      view: () => ({
        route: this.getAttribute("route") ?? location.pathname,
        filters: this.filters,
      }),
      close: () => {
        this.open = false;
      },
      callAttention: (reason) => {
        if (!this.open) this.#launcher.title = reason;
        if (this.open && !document.hidden) return;
        this.dispatchEvent(new CustomEvent("attention", { detail: reason }));
      },
    };
  }

  #update(): void {
    if (!this.#connected) return;
    const host = this.#host;
    const hadFocus = this.#root.activeElement !== null;
    this.#label.textContent = host.heading;
    if (this.open) this.#launcher.removeAttribute("title");
    this.#launcher.hidden = this.open && this.#drawer !== undefined;
    this.#shelf.set("open", this.open || null);
    if (this.#drawer) this.#drawer.update(host);
    else if (this.open) void this.#load();
    if (hadFocus && !this.open) this.#launcher.focus();
  }

  async #load(): Promise<void> {
    if (this.#loading) return;
    this.#loading = true;
    try {
      // A browser remembers a failed import, so each new attempt needs an address of its own.
      const url = new URL(DRAWER_MODULE + (this.#failures ? `?${this.#failures}` : ""), base);
      const module: typeof import("./mount") = await import(/* @vite-ignore */ url.href);
      const drawer = await module.createDrawer(this.#root, this.#host);
      if (this.#connected) this.#drawer = drawer;
      else drawer.remove();
      this.#update();
    } catch (error) {
      this.#failures++;
      this.open = false;
      this.#label.textContent = launcherWords(this.#lang).failed;
      console.error(error);
    } finally {
      this.#loading = false;
    }
  }
}

if (!customElements.get("frontdesk-chat")) customElements.define("frontdesk-chat", FrontdeskChat);
