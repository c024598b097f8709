import { effect } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Conversation } from "../chat/Conversation";
import { ThreadList } from "../chat/ThreadList";
import { ThreadMenu } from "../chat/ThreadMenu";
import { useChat } from "../chat/useChat";
import { Approvals } from "../operator/Approvals";
import { ContextPicker } from "../operator/ContextPicker";
import { Runtime } from "../operator/Runtime";
import type { Chat } from "../state/chat";
import type { Session, User } from "../state/session";
import { AgentSurface } from "../surfaces/agent";
import { ConciergeSurface } from "../surfaces/concierge";
import { OperatorSurface } from "../surfaces/operator";
import type { Kind } from "../surfaces/surface";
import { Icon } from "../ui/Icon";
import { Loading } from "../ui/Notice";
import { t } from "../words/words";
import { callAttention } from "./attention";
import { threadAt, threadHref } from "./places";
import { address, linkTo, navigate } from "./route";
import { Shell } from "./Shell";

const SURFACES = { concierge: ConciergeSurface, agent: AgentSurface, operator: OperatorSurface };

export function ChatPage({ session, user, kind }: { session: Session; user: User; kind: Kind }) {
  const { me, client } = user;
  const wanted = threadAt(address.value);
  const chat = useChat(user, () => new SURFACES[kind](client), wanted || null);
  const status = chat.surface instanceof OperatorSurface ? chat.surface.status.value : null;
  const homeless = kind === "operator" && wanted === null;
  const thread = chat.thread.value;
  const info = thread.info.value;
  const open = (id: string) => navigate(threadHref(kind, id));

  useAddress(chat, wanted);
  useLayoutEffect(() => {
    if (thread.finished.value) callAttention(t("Reply ready"));
  }, [thread.finished.value]);
  useLayoutEffect(() => {
    if (homeless && status) navigate(threadHref(kind, status.homeSession), { replace: true });
  }, [homeless, status]);

  const sidebar = (
    <>
      <a class="button new-chat" {...linkTo(threadHref(kind, null))}>
        <Icon name="plus" />
        {t("New chat")}
      </a>
      <ThreadList chat={chat} hrefOf={(id) => threadHref(kind, id)} onOpen={open} />
      {status && <Runtime status={status} onOpen={open} />}
    </>
  );
  const heading = info && (
    <>
      <span class="clip grow subtitle">
        {info.agentId && [chat.speaker.value, info.model].filter(Boolean).join(" · ")}
      </span>
      <ThreadMenu chat={chat} info={info} label={t("Chat actions")} />
    </>
  );
  return (
    <Shell
      session={session}
      me={me}
      place={kind}
      title={chat.title.value}
      heading={heading}
      sidebar={sidebar}
    >
      {homeless ? (
        <Loading />
      ) : (
        <Conversation
          chat={chat}
          me={me}
          onAsked={() => callAttention(t("Answer needed"))}
          cards={
            kind !== "concierge" &&
            me.features.operatorChat && (
              <Approvals
                chat={chat}
                onNew={() => callAttention(t("Approval needed"))}
                onOpen={(key) => navigate(threadHref("operator", key))}
              />
            )
          }
          controls={
            kind === "operator" && <ContextPicker draft={thread.draft} offered={me.contexts} />
          }
        />
      )}
    </Shell>
  );
}

/** Keeps the open conversation and the address the same, whichever of them changes. */
function useAddress(chat: Chat, wanted: string | null): void {
  useLayoutEffect(() => chat.open(wanted || null), [chat, wanted]);
  useLayoutEffect(
    () =>
      effect(() => {
        const id = chat.thread.value.id.value;
        const shown = threadAt(address.peek()) || null;
        // A new chat that has got its id is still the same entry in the browser's history.
        if (id !== shown) navigate(threadHref(chat.surface.kind, id), { replace: !shown });
      }),
    [chat],
  );
}
