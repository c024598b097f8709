import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { keyOf } from "../state/messages";
import type { Message } from "../types";

const MESSAGES_PER_STRETCH = 40;

interface Props {
  messages: Message[];
  children(message: Message): ComponentChildren;
}

/** Messages in stretches, which the browser skips while they are out of view. */
export function Stretches({ messages, children: draw }: Props) {
  // A stretch keeps its first message, so none is drawn anew when others come before or after it.
  const firsts = useRef(new Set<string>()).current;
  const stretches: { key: string; members: Message[] }[] = [];
  for (const message of messages) {
    const key = keyOf(message);
    const members = stretches.at(-1)?.members;
    const full = members && members.length >= MESSAGES_PER_STRETCH && message.role === "user";
    if (members && !full && !firsts.has(key)) {
      members.push(message);
    } else {
      firsts.add(key);
      stretches.push({ key, members: [message] });
    }
  }
  return stretches.map(({ key, members }) => <Stretch key={key}>{members.map(draw)}</Stretch>);
}

function Stretch({ children }: { children: ComponentChildren }) {
  // It is laid out once before it may be skipped, so that the browser knows its true height.
  const [measured, setMeasured] = useState(false);
  useEffect(() => setMeasured(true), []);
  return <div class={measured ? "stretch measured" : "stretch"}>{children}</div>;
}
