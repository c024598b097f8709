// Loaded with the first message: the Markdown parser, tables and charts are in no empty chat.
import { CheckedAnswer } from "../data/Figures";
import { Reads } from "../data/Reads";
import { isUnfinished } from "../state/messages";
import type { Recall } from "../state/recall";
import type { Kind } from "../surfaces/surface";
import type { Message } from "../types";
import { Tools } from "./Tools";

interface Props {
  reply: Message;
  kind: Kind;
  /** Whether the reader may download its tables. */
  own: boolean;
  recall?: Recall;
}

/** What a reply did, read and says. */
export function AnswerBody({ reply, kind, own, recall }: Props) {
  const live = isUnfinished(reply);
  const otherTools = reply.tools.filter(({ id }) => !reply.reads.some((it) => it.readId === id));
  return (
    <>
      {/* A read of a slice is shown as such, and the concierge has no other tools. */}
      {kind !== "concierge" && <Tools tools={otherTools} live={live} />}
      <Reads
        reads={reply.reads}
        tools={kind === "concierge" ? reply.tools : undefined}
        runId={own ? reply.runId : null}
      />
      {reply.content && <CheckedAnswer reply={reply} streaming={live} recall={recall} />}
    </>
  );
}
