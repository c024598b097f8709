import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Conversation } from "../chat/Conversation";
import { ThreadList } from "../chat/ThreadList";
import { ThreadMenu } from "../chat/ThreadMenu";
import { useChat } from "../chat/useChat";
import { Client, hasStatus } from "../net/client";
import { AgentSurface } from "../surfaces/agent";
import { ConciergeSurface } from "../surfaces/concierge";
import type { Me } from "../types";
import { IconButton } from "../ui/Icon";
import { Blank, RetryButton } from "../ui/Notice";
import { Await, ClientContext, useClient, useRemote } from "../ui/remote";
import { Toast } from "../ui/Toast";
import type { Host } from "./mount";

export function Panel({ host }: { host: Host }) {
  const onKeyDown = (event: KeyboardEvent) => {
    // Typing here must not set off the page's own shortcuts.
    event.stopPropagation();
    const nested = (event.target as Element).closest("dialog, [popover]");
    if (event.key === "Escape" && !event.isComposing && !nested) host.close();
  };
  return (
    <div
      class="panel"
      part="panel"
      role="dialog"
      aria-label={host.heading}
      hidden={!host.open}
      onKeyDown={onKeyDown}
    >
      <Gate host={host} />
      <Toast />
    </div>
  );
}

/** Finds out who is asking. A new token keeps the chat as it is, unless it is someone else's. */
function Gate({ host }: { host: Host }) {
  const clients = useRef(new Map<string, Client>()).current;
  const remote = useRemote(async () => {
    const fresh = new Client(host.base, host.token);
    const me = await fresh.get<Me>("api/me").catch((error) => {
      if (hasStatus(error, 401)) return null;
      throw error;
    });
    if (!me) return null;
    const who = JSON.stringify([me.team, me.id]);
    clients.get(who)?.renew(host.token);
    const client = clients.get(who) ?? fresh;
    clients.set(who, client);
    return { me, who, client };
  }, [host.token]);
  const user = remote.value;
  const signedOut = user === null || user?.client.signedOut.value;

  if (user && !signedOut && user.me.features[host.agent ? "agentChat" : "concierge"]) {
    return (
      <ClientContext.Provider value={user.client}>
        <Chatting key={user.who + host.agent} host={host} me={user.me} />
      </ClientContext.Provider>
    );
  }
  const [title, detail] = signedOut
    ? ["You are signed out", "Sign in to this application, then try again."]
    : ["This chat is not available", "It is switched off or not set up."];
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

function Chatting({ host, me }: { host: Host; me: Me }) {
  const client = useClient();
  const { agent, view } = host;
  const shelf = host.shelf.within(me.team, me.id);
  const surface = () =>
    agent ? new AgentSurface(client, agent) : new ConciergeSurface(client, view);
  const chat = useChat(me, surface, shelf.get("thread"));
  const [listing, setListing] = useState(false);
  const [moved, setMoved] = useState(false);
  const { id, info } = chat.thread.value;
  useLayoutEffect(() => shelf.set("thread", id.value), [id.value]);

  const open = (id: string | null) => {
    chat.open(id);
    setListing(false);
    setMoved(true);
  };
  return (
    <>
      <Head host={host}>
        <IconButton icon="plus" label="New chat" onClick={() => open(null)} />
        <IconButton
          icon="clock"
          label="Past chats"
          aria-pressed={listing}
          onClick={() => setListing(!listing)}
        />
        {info.value && !listing && (
          <ThreadMenu chat={chat} info={info.value} label="Chat actions" />
        )}
      </Head>
      {listing ? (
        <ThreadList chat={chat} onOpen={open} />
      ) : (
        <Conversation chat={chat} me={me} autoFocus={host.autoFocus || (host.open && moved)} />
      )}
    </>
  );
}

function Head({ host, children }: { host: Host; children?: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  // The focus enters here, and goes on to the composer where there is one.
  useLayoutEffect(() => {
    if (host.autoFocus) heading.current?.focus();
  }, [host.autoFocus]);
  return (
    <div class="topbar">
      <h2 class="clip grow" ref={heading} tabIndex={-1}>
        {host.heading}
      </h2>
      {children}
      <IconButton icon="close" label="Close the chat" onClick={host.close} />
    </div>
  );
}
