import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../state/session";
import type { Me } from "../types";
import { Icon, IconButton } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { attempt } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { t } from "../words/words";
import { useTitle } from "./attention";
import { PLACES, type Place, placesOf } from "./places";
import { address, linkTo } from "./route";
import { THEMES, theme } from "./theme";

const narrow = matchMedia("(max-width: 760px)");

interface Props {
  session: Session;
  me: Me;
  place: Place;
  title: string;
  /** Beside the title. */
  heading?: ComponentChildren;
  sidebar?: ComponentChildren;
  children: ComponentChildren;
}

/** The two columns. On a narrow screen the sidebar slides over the other. */
export function Shell({ session, me, place, title, heading, sidebar, children }: Props) {
  const [open, setOpen] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  const places = placesOf(me);
  const close = () => setOpen(false);
  const focus = (selector: string) => frame.current?.querySelector<HTMLElement>(selector)?.focus();

  useTitle(title);
  useEffect(close, [address.value]);
  useLayoutEffect(() => {
    if (!open) return;
    const left = new AbortController();
    const onKey = ({ key, target }: KeyboardEvent) => {
      if (key === "Escape" && !(target as Element).closest("dialog, [popover]")) close();
    };
    addEventListener("keydown", onKey, left);
    narrow.addEventListener("change", close, left);
    focus(".sidebar .when-narrow");
    return () => {
      left.abort();
      queueMicrotask(() => focus(".topbar .when-narrow"));
    };
  }, [open]);

  const themes = Object.entries(THEMES).map(([value, label]) => ({
    label: t(label),
    icon: value === theme.value ? ("check" as const) : undefined,
    choose: () => {
      theme.value = value;
    },
  }));
  return (
    <div class="shell" data-open={open} ref={frame}>
      <button type="button" class="skip button" onClick={() => focus("main textarea, main h1")}>
        {t("Skip the sidebar")}
      </button>
      <aside class="sidebar" aria-label={t("Sidebar")}>
        <div class="brand">
          <span class="logo">
            <Icon name="bell" />
          </span>
          <strong class="grow">Frontdesk</strong>
          <IconButton
            class="when-narrow"
            icon="close"
            label={t("Close the sidebar")}
            onClick={close}
          />
        </div>
        {places.some((other) => other !== place) && (
          <nav class="places" aria-label={t("Places")}>
            {places.map((other) => (
              <a key={other} {...linkTo(PLACES[other].href, other === place)}>
                <Icon name={PLACES[other].icon} />
                {t(PLACES[other].label)}
              </a>
            ))}
          </nav>
        )}
        {/* biome-ignore lint/a11y: it only notices clicks on the links inside. */}
        <div class="sidebar-body" onClick={(e) => (e.target as Element).closest("a") && close()}>
          {sidebar}
        </div>
        <div class="account">
          <span class="avatar plain" aria-hidden="true">
            {[...(me.name ?? me.id)][0]}
          </span>
          <bdi class="clip grow">{me.name ?? me.id}</bdi>
          <Menu label={t("Theme")} icon="theme" items={themes} />
          {me.canSignOut && (
            <IconButton
              icon="leave"
              label={t("Sign out")}
              onClick={() => attempt(session.signOut())}
            />
          )}
        </div>
      </aside>
      <div class="scrim" aria-hidden="true" onClick={close} />
      <main inert={open}>
        <div class="topbar">
          <IconButton
            class="when-narrow"
            icon="menu"
            label={t("Open the sidebar")}
            onClick={() => setOpen(true)}
          />
          <h1 class="clip" dir={directionOf(title)} tabIndex={-1}>
            {title}
          </h1>
          {heading}
        </div>
        {children}
      </main>
    </div>
  );
}
