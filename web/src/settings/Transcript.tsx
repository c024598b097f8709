import { MessageView } from "../chat/Message";
import type { Recall } from "../state/recall";
import type { Kind } from "../surfaces/surface";
import type { Message } from "../types";
import { t } from "../words/words";

interface Props {
  messages: Message[];
  kind: Kind;
  /** Whose conversation it is. */
  owner: string;
  recall?: Recall;
}

/** Someone's messages, to be read only. */
export function Transcript({ messages, kind, owner, recall }: Props) {
  const speaker = kind === "concierge" ? t("Concierge") : t("Agent");
  return (
    <div class="transcript">
      {messages.map((message) => (
        <MessageView
          key={message.id}
          message={message}
          name={message.role === "user" ? (message.sender?.name ?? owner) : speaker}
          kind={kind}
          recall={recall}
        />
      ))}
    </div>
  );
}
