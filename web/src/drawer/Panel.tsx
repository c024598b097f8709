import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Conversation } from "../chat/Conversation";
import { ThreadList } from "../chat/ThreadList";
import { ThreadMenu } from "../chat/ThreadMenu";
import { useChat } from "../chat/useChat";
import { Approvals } from "../operator/Approvals";
import type { Session, User } from "../state/session";
import { AgentSurface } from "../surfaces/agent";
import { ConciergeSurface } from "../surfaces/concierge";
import { IconButton } from "../ui/Icon";
import { isPlainClick } from "../ui/links";
import { Blank, RetryButton } from "../ui/Notice";
import { Await, ClientContext } from "../ui/remote";
import { Toast } from "../ui/Toast";
import { t } from "../words/words";
import type { Host } from "./host";

// The width at which the panel fills the screen, as in drawer.css.
const phone = matchMedia("(max-width: 520px)");
const TABBABLE =
  "a[href], button:enabled, :is(input, select, textarea):enabled, summary, [tabindex='0']";

interface Props {
  host: Host;
  session: Session;
}

export function Panel({ host, session }: Props) {
  const panel = useRef<HTMLDivElement>(null);
  const onKeyDown = (event: KeyboardEvent) => {
    // Typing here must not set off the page's own shortcuts.
    event.stopPropagation();
    if ((event.target as Element).closest("dialog, [popover]")) return;
    if (event.key === "Escape" && !event.isComposing && !event.defaultPrevented) host.close();
    if (event.key === "Tab" && phone.matches && panel.current) wrapFocus(panel.current, event);
  };
  // The page that a source opens must be seen. The chat is still there behind its button.
  const makeWay = (event: MouseEvent) => {
    const covers = (panel.current?.offsetWidth ?? 0) > innerWidth / 2;
    const leaves = (event.target as Element).closest("a[href]:not([target])");
    if (covers && leaves && isPlainClick(event)) host.close();
  };
  return (
    <div
      ref={panel}
      class="panel"
      part="panel"
      role="dialog"
      aria-label={host.heading}
      aria-modal={phone.matches}
      hidden={!host.open}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onClick={makeWay}
    >
      <Gate host={host} session={session} />
      <Toast />
    </div>
  );
}

/** Tab goes round inside the panel, since the page behind it cannot be seen. */
function wrapFocus(panel: HTMLElement, event: KeyboardEvent): void {
  const stops = [...panel.querySelectorAll<HTMLElement>(TABBABLE)].filter((stop) =>
    stop.checkVisibility(),
  );
  if (event.shiftKey) stops.reverse();
  const onward = event.shiftKey
    ? Node.DOCUMENT_POSITION_PRECEDING
    : Node.DOCUMENT_POSITION_FOLLOWING;
  const here = event.target as Element;
  if (stops.some((stop) => here.compareDocumentPosition(stop) & onward)) return;
  event.preventDefault();
  stops[0]?.focus();
}

/** Shows the chat of whoever is signed in, or why there is none. */
function Gate({ host, session }: Props) {
  const user = session.user.value;
  if (user?.me.features[host.agent ? "agentChat" : "concierge"]) {
    return (
      <ClientContext.Provider value={user.client}>
        <Chatting key={`${user.key} ${host.agent}`} host={host} user={user} />
      </ClientContext.Provider>
    );
  }
  const remote = {
    value: user,
    problem: session.problem.value ?? undefined,
    reload: session.check,
  };
  const signedOut = user === null;
  const [title, detail] = signedOut
    ? [t("You are signed out"), t("Sign in to this application, then try again.")]
    : [t("This chat is not available"), t("It is switched off or not set up.")];
  return (
    <>
      <Head host={host} />
      <div class="opening">
        <Await remote={remote}>
          {() => (
            <Blank icon="lock" title={title} detail={detail}>
              <RetryButton onClick={remote.reload} />
            </Blank>
          )}
        </Await>
      </div>
    </>
  );
}

function Chatting({ host, user }: { host: Host; user: User }) {
  const { me, client } = user;
  const { agent, view } = host;
  const shelf = host.shelf.within(me.team, me.id);
  const surface = () =>
    agent ? new AgentSurface(client, agent, view) : new ConciergeSurface(client, view);
  const chat = useChat(user, surface, shelf.get("thread"));
  const [listing, setListing] = useState(false);
  const [moved, setMoved] = useState(false);
  const { id, info, finished } = chat.thread.value;
  useLayoutEffect(() => shelf.set("thread", id.value), [id.value]);
  useLayoutEffect(() => {
    if (finished.value) host.callAttention(t("Reply ready"));
  }, [finished.value]);

  // Only the conversation notices a question or an approval.
  useLayoutEffect(() => {
    if (!host.open) setListing(false);
  }, [host.open]);

  const open = (id: string | null) => {
    chat.open(id);
    setListing(false);
    setMoved(true);
  };
  return (
    <>
      <Head host={host}>
        <IconButton icon="plus" label={t("New chat")} onClick={() => open(null)} />
        <IconButton
          icon="clock"
          label={t("Past chats")}
          aria-pressed={listing}
          onClick={() => setListing(!listing)}
        />
        {info.value && !listing && (
          <ThreadMenu chat={chat} info={info.value} label={t("Chat actions")} />
        )}
      </Head>
      {listing ? (
        <ThreadList chat={chat} onOpen={open} />
      ) : (
        <Conversation
          chat={chat}
          me={me}
          autoFocus={host.autoFocus || (host.open && moved)}
          onAsked={() => host.callAttention(t("Answer needed"))}
          cards={
            agent &&
            me.features.operatorChat && (
              <Approvals chat={chat} onNew={() => host.callAttention(t("Approval needed"))} />
            )
          }
        />
      )}
    </>
  );
}

function Head({ host, children }: { host: Host; children?: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  // The focus enters here, and goes on to the composer where there is one.
  const entering = host.autoFocus || (host.open && phone.matches);
  useLayoutEffect(() => {
    if (entering) heading.current?.focus();
  }, [entering]);
  return (
    <div class="topbar">
      <h2 class="clip grow" ref={heading} tabIndex={-1}>
        {host.heading}
      </h2>
      {children}
      <IconButton icon="close" label={t("Close the chat")} onClick={host.close} />
    </div>
  );
}
