import { useEffect, useState } from "preact/hooks";
import { Chat } from "../state/chat";
import type { Surface } from "../surfaces/surface";
import type { Me } from "../types";
import { useClient } from "../ui/remote";

/** A `Chat` that lives as long as the component, and starts on the conversation `id`. */
export function useChat(me: Me, surface: () => Surface, id: string | null): Chat {
  const client = useClient();
  const [chat] = useState(() => new Chat(client, me, surface(), id));
  useEffect(() => () => chat.close(), [chat]);
  return chat;
}
