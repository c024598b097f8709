// The tabs inside ClawKitchen. Kitchen's React only holds the element that Preact draws in.
import { type ComponentChildren, render } from "preact";
import { Client, withQuery } from "../net/client";
import { ConciergeForm } from "../settings/ConciergeForm";
import { TeamConversations } from "../settings/TeamConversations";
import css from "../styles/kitchen.css?inline";
import { mount } from "../ui/mount";
import { addStyles } from "../ui/shadow";

interface TabProps {
  teamId: string;
  pluginId: string;
}

declare const React: {
  createElement(tag: string, props: object): unknown;
  useCallback<T>(callback: T, inputs: unknown[]): T;
};
declare const KitchenPlugin: {
  registerTab(pluginId: string, tabId: string, tab: (props: TabProps) => unknown): void;
};

/** Calls Frontdesk through the plugin's one route, which holds the token. */
class KitchenClient extends Client {
  constructor({ teamId, pluginId }: TabProps) {
    super(new URL(withQuery(`/api/plugins/${pluginId}/call`, { teamId }), location.href));
  }

  protected override async transmit(route: string, init: RequestInit): Promise<Response> {
    const response = await fetch(this.base, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Frontdesk-Tab": "1" },
      body: JSON.stringify({ method: init.method ?? "GET", route, body: init.body }),
      signal: init.signal,
    });
    if (!response.ok) return response;
    // Kitchen answers in JSON only, so Frontdesk's reply comes wrapped.
    const { status, text } = await response.json();
    return new Response(text || null, { status });
  }
}

function register(tabId: string, view: ComponentChildren): void {
  KitchenPlugin.registerTab("frontdesk", tabId, (props) => {
    const ref = React.useCallback(
      (element: HTMLElement) => {
        const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
        const container = Object.assign(document.createElement("div"), { className: "desk" });
        addStyles(root, css);
        root.replaceChildren(container);
        mount(container, new KitchenClient(props), view);
        return () => render(null, container);
      },
      [props.teamId],
    );
    return React.createElement("div", { ref, key: props.teamId });
  });
}

register("concierge", <ConciergeForm />);
register("conversations", <TeamConversations unlinked />);
