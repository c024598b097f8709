import { render } from "preact";
import { Session } from "../state/session";
import css from "../styles/drawer.css?inline";
import { guard } from "../ui/guards";
import { addStyles } from "../ui/shadow";
import { speak, stringsAt } from "../words/speak";
import type { Drawer, Host } from "./host";
import { Panel } from "./Panel";

export async function createDrawer(root: ShadowRoot, first: Host): Promise<Drawer> {
  const container = document.createElement("div");
  const session = new Session(first.base, first.token, first.headers);
  let { lang } = first;
  await speak(container, lang, stringsAt(first.base));
  container.className = "desk";
  guard(container);
  addStyles(root, css);
  root.append(container);
  return {
    update(host) {
      if (host.lang !== lang) void speak(container, host.lang, stringsAt(host.base));
      lang = host.lang;
      session.useToken(host.token);
      render(<Panel host={host} session={session} />, container);
    },
    remove() {
      render(null, container);
      session.close();
      container.remove();
    },
  };
}
