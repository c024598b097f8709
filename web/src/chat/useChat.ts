import { useEffect, useState } from "preact/hooks";
import { Chat } from "../state/chat";
import type { User } from "../state/session";
import type { Surface } from "../surfaces/surface";

/** A `Chat` that lives as long as the component, and starts on the conversation `id`. */
export function useChat(user: User, surface: () => Surface, id: string | null): Chat {
  const [chat] = useState(() => new Chat(user, surface(), id));
  useEffect(() => () => chat.close(), [chat]);
  return chat;
}
