// The tabs inside ClawKitchen. Kitchen's React only holds the element that Preact draws in.

import { type ComponentChildren, render } from "preact";
import { Client, withQuery } from "../net/client";
import { ConciergeForm } from "../settings/ConciergeForm";
import { TeamConversations } from "../settings/TeamConversations";
import css from "../styles/kitchen.css?inline";
import type { ConfigReply } from "../types";
import { Icon } from "../ui/Icon";
import { mount } from "../ui/mount";
import { Hint } from "../ui/Notice";
import { ClientContext, useClient, useRemote } from "../ui/remote";
import { addStyles } from "../ui/shadow";
import { type HostsStrings, speak } from "../words/speak";
import { t } from "../words/words";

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

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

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
    const { status, base64 } = await response.json();
    return new Response(base64 ? bytesOf(base64) : null, { status });
  }
}

/** Names the Frontdesk team that the tab acts on, and says so if that is nobody. */
function Team({ kitchenTeam }: { kitchenTeam: string }) {
  const client = useClient();
  const { value } = useRemote(() => client.get<ConfigReply>("api/concierge/config"), []);
  if (!value) return null;
  const { team, users } = value;
  const option = `--team ${kitchenTeam}=default`;
  const nobody = t(
    "Nobody in that team has used Frontdesk, so changes here affect nobody yet. To manage another team, such as `default`, install the plugin again and add `{option}`.",
    { option },
  );
  return (
    <p class={users ? "banner" : "banner warn"}>
      <Icon name={users ? "bell" : "alert"} />
      <span>
        <Hint text={t("This tab is for the Frontdesk team `{team}`.", { team })} />{" "}
        {users === 0 && <Hint text={nobody} />}
      </span>
    </p>
  );
}

/** Gives the function that takes the tab away again. */
function show(element: HTMLElement, props: TabProps, view: ComponentChildren): () => void {
  const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
  const container = Object.assign(document.createElement("div"), { className: "desk" });
  const client = new KitchenClient(props);
  addStyles(root, css);
  root.replaceChildren(container);
  const tab = (
    <ClientContext.Provider value={client}>
      <div class="stack">
        <Team kitchenTeam={props.teamId} />
        {view}
      </div>
    </ClientContext.Provider>
  );
  // The browser chooses: Kitchen's own page says that it is in English, whoever reads it.
  const spoken = speak(container, null, client.get<HostsStrings>("strings.json"));
  const shown = spoken.then(() => mount(container, tab));
  return () => void shown.then(() => render(null, container));
}

function register(tabId: string, view: ComponentChildren): void {
  KitchenPlugin.registerTab("frontdesk", tabId, (props) => {
    const ref = React.useCallback(
      (element: HTMLElement) => show(element, props, view),
      [props.teamId],
    );
    return React.createElement("div", { ref, key: props.teamId });
  });
}

register("concierge", <ConciergeForm />);
register("conversations", <TeamConversations outside />);
