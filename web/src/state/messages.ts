// How events and pages of history become one list of messages. No I/O.
import type { HistoryPage, Replaced } from "../surfaces/surface";
import type { Message, RunEvent, Status } from "../types";

/** A reply as it streams. `phase` is what it waits for; text or a tool clears it. */
export type Reply = Message & { phase?: Status["phase"] | null };

export const isUnfinished = ({ status }: Message) => status === "queued" || status === "running";

/** The same for a message as it streams and as history later returns it. */
export const keyOf = ({ role, runId, id }: Message) => (runId ? `${role}:${runId}` : id);

export function newMessage(fields: Pick<Message, "id" | "role"> & Partial<Message>): Message {
  return {
    content: "",
    createdAt: new Date().toISOString(),
    status: "running",
    runId: null,
    seq: null,
    attachments: [],
    context: null,
    tools: [],
    reads: [],
    sources: [],
    unchecked: [],
    figures: [],
    error: null,
    sender: null,
    hidden: false,
    feedback: null,
    versions: [],
    freshStart: false,
    truncated: false,
    ...fields,
  };
}

export function applyEvent(reply: Reply, event: RunEvent): Reply {
  switch (event.type) {
    case "delta":
      return { ...reply, content: reply.content + event.text, phase: null };
    case "status":
      return { ...reply, phase: event.phase };
    case "tool":
      return { ...reply, tools: upsert(reply.tools, event, (tool) => tool.id), phase: null };
    case "slice":
      return { ...reply, reads: upsert(reply.reads, event, (read) => read.readId) };
    case "snapshot": {
      const blank = { ...reply, content: event.text, tools: [], reads: [], phase: null };
      return event.marks.reduce<Reply>(applyEvent, blank);
    }
    case "done": {
      const { sources, unchecked, figures, attachments } = event;
      return { ...reply, status: "completed", sources, unchecked, figures, attachments };
    }
    case "stopped":
      return { ...reply, status: "stopped" };
    case "error":
      return {
        ...reply,
        status: event.code === "INTERRUPTED" ? "interrupted" : "failed",
        error: event,
      };
    default:
      return reply;
  }
}

function upsert<T>(items: T[], item: T, key: (item: T) => string): T[] {
  const index = items.findIndex((other) => key(other) === key(item));
  return index < 0 ? [...items, item] : items.with(index, item);
}

/** `messages` with `reply` after its question, which is then no longer waiting. */
export function withReply(messages: Message[], reply: Message): Message[] {
  const others = messages.filter((message) => keyOf(message) !== keyOf(reply));
  const index = others.findLastIndex(({ runId }) => runId === reply.runId);
  const question = others[index];
  if (!question || !reply.runId) return [...others, reply];
  const asked: Message = isUnfinished(question) ? { ...question, status: "completed" } : question;
  return others.toSpliced(index, 1, asked, reply);
}

/** `messages` with `question` last, and without the turns that it sets aside. */
export function withQuestion(messages: Message[], question: Message, old?: Replaced): Message[] {
  if (messages.some((known) => keyOf(known) === keyOf(question))) return messages;
  const inTurn = ({ id, runId }: Message) => (old?.runId ? runId === old.runId : id === old?.id);
  const start = messages.findIndex(inTurn);
  if (start < 0) return [...messages, question];
  // A failed attempt only moves to the end. An answered one takes all that built on it along.
  if (old?.how === "retry") return [...messages.filter((it) => !inTurn(it)), question];
  return [...messages.slice(0, start), question];
}

/** Lays the newest page over what is loaded. Older pages stay if they join it without a gap. */
export function withNewest(loaded: HistoryPage, page: HistoryPage): HistoryPage {
  const known = new Map(loaded.messages.map((message) => [keyOf(message), message]));
  // An unchanged message keeps its identity, so that it is not drawn again.
  const fresh = page.messages.map((message) => {
    const before = known.get(keyOf(message));
    return before && JSON.stringify(before) === JSON.stringify(message) ? before : message;
  });
  const first = fresh.find(({ status }) => status === "completed");
  const joint = first && known.get(keyOf(first));
  if (!joint || page.older === null) return { messages: fresh, older: page.older };
  const earlier = loaded.messages.slice(0, loaded.messages.indexOf(joint));
  return withOlder({ messages: fresh, older: null }, { messages: earlier, older: loaded.older });
}

export function withOlder(loaded: HistoryPage, page: HistoryPage): HistoryPage {
  const known = new Set(loaded.messages.map(keyOf));
  const earlier = page.messages.filter((message) => !known.has(keyOf(message)));
  return { messages: [...earlier, ...loaded.messages], older: page.older };
}
