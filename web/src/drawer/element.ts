// embed.js: only the element and its button. The chat itself is fetched when it first opens.
import type { Token } from "../net/client";
import { Shelf } from "../state/shelf";
import css from "../styles/launcher.css?inline";
import { addStyles } from "../ui/shadow";
import type { Drawer, Host } from "./mount";

declare const DRAWER_MODULE: string;

const base = new URL(".", (document.currentScript as HTMLScriptElement).src);
const SVG = "http://www.w3.org/2000/svg";
const BUBBLE = "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z";

class FrontdeskChat extends HTMLElement {
  static observedAttributes = ["open", "agent", "token", "heading"];

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #launcher = document.createElement("button");
  readonly #label = document.createElement("span");
  #drawer?: Drawer;
  #loading = false;
  #failures = 0;
  #connected = false;
  #focusInside = false;
  #token?: Token;
  #filters?: Record<string, unknown>;

  constructor() {
    super();
    const icon = document.createElementNS(SVG, "svg");
    icon.setAttribute("viewBox", "0 0 24 24");
    icon.setAttribute("aria-hidden", "true");
    icon.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", BUBBLE);
    this.#launcher.className = "launcher";
    this.#launcher.part.add("launcher");
    this.#launcher.append(icon, this.#label);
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

  /** Read when a question is sent. A malformed attribute stops the send, with the reason. */
  get filters(): Record<string, unknown> | undefined {
    try {
      return this.#filters ?? JSON.parse(this.getAttribute("filters") || "null") ?? undefined;
    } catch {
      throw new Error("The `filters` attribute of this page's chat is not valid JSON.");
    }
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
    this.#connected = true;
    this.#update();
  }

  disconnectedCallback(): void {
    this.#connected = false;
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

  #update(): void {
    if (!this.#connected) return;
    const heading = this.getAttribute("heading") || (this.#agent ? "Chat" : "Concierge");
    const hadFocus = this.#root.activeElement !== null;
    this.#label.textContent = heading;
    this.#launcher.hidden = this.open && this.#drawer !== undefined;
    this.#shelf.set("open", this.open || null);
    const host: Host = {
      base,
      heading,
      agent: this.#agent,
      token: this.token,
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
    };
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
      if (this.#connected) this.#drawer = module.createDrawer(this.#root);
      this.#update();
    } catch (error) {
      this.#failures++;
      this.open = false;
      this.#label.textContent = "The chat did not load. Try again";
      console.error(error);
    } finally {
      this.#loading = false;
    }
  }
}

if (!customElements.get("frontdesk-chat")) customElements.define("frontdesk-chat", FrontdeskChat);
