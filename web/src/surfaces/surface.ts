import type { Topic } from "../net/changes";
import type {
  Accepted,
  Asking,
  AttachmentInput,
  Catalog,
  Command,
  ConciergeQuestion,
  Context,
  FileLimits,
  Message,
} from "../types";
import { t } from "../words/words";

export type Kind = "operator" | "agent" | "concierge";
export type ExportFormat = "markdown" | "json";

/** Whether a surface can be used now, and with what. */
export interface Service {
  /** Why nothing can be sent, or null. A `lasting` one needs someone to act. */
  outage: { title: string; detail: string; lasting?: boolean } | null;
  fileLimits: FileLimits | null;
  catalog: Catalog | null;
}

export const gatewayAway = () => ({
  title: t("The assistant is not available"),
  detail: t("This page goes on by itself when it is back."),
});

export interface ThreadInfo {
  id: string;
  title: string;
  updatedAt: string | null;
  archived: boolean;
  /** Who answers there, if not the surface's usual speaker. */
  agentId?: string | null;
  model?: string | null;
  /** The model that was picked for it, if the default was not. */
  chosenModel?: string | null;
  /** The passage that a search matched. */
  snippet?: string | null;
  pinned?: boolean;
  /** The user whose conversation it is, if it is anyone's. */
  owner?: { id: string; name: string | null } | null;
}

export interface ThreadFilter {
  q: string;
  archived: boolean;
}

export interface ThreadPage {
  threads: ThreadInfo[];
  hasMore: boolean;
}

export interface HistoryPage {
  messages: Message[];
  /** The cursor of the next older page. */
  older: string | null;
  info?: ThreadInfo;
  /** A reply to another client's message is under way. */
  live?: ReplyRoutes;
}

/** The agent and model of a new chat. Absent means the default. */
export interface Choice {
  agentId?: string;
  model?: string;
}

/** What the user is looking at when they ask. */
export type View = Pick<ConciergeQuestion, "route" | "filters">;

/** The question whose place a message takes, and why. */
export interface Replaced extends Pick<Message, "id" | "runId"> {
  how: "edit" | "regenerate" | "retry";
}

/** How a message stands to earlier turns. */
export interface Relation {
  replaces?: Replaced;
  /** The last run of the earlier version that it goes on from. */
  after?: string | null;
}

/** What was chosen or written for each of an agent's questions. Null skips them. */
export type Answers = Record<string, string[]> | null;

/** Where a reply is followed and stopped. */
export interface ReplyRoutes {
  events: string;
  stop: string;
}

export interface Send extends Relation {
  view?: View;
  message: string;
  idempotencyKey: string;
  attachments?: AttachmentInput[];
  context?: Context | null;
}

/** All that differs between operator chat, agent chat and the concierge. */
export interface Surface {
  readonly kind: Kind;
  readonly topic: Topic;
  /** Whether each version of a conversation is a conversation of its own. */
  readonly forks: boolean;
  view?(): View;
  service(): Promise<Service>;
  /** The newest `count` conversations. */
  list(filter: ThreadFilter, count: number): Promise<ThreadPage>;
  history(id: string, before?: string, version?: string): Promise<HistoryPage>;
  /** Absent where the first send makes the conversation. */
  create?(choice: Choice, first: Send): Promise<string>;
  send(id: string | null, send: Send): Promise<Accepted>;
  rename(id: string, title: string): Promise<unknown>;
  pin(id: string, pinned: boolean): Promise<unknown>;
  archive(id: string): Promise<unknown>;
  restore?(id: string): Promise<unknown>;
  remove?(id: string): Promise<unknown>;
  exportRoute(id: string, format: ExportFormat): string;
  setModel?(id: string, model: string | null): Promise<unknown>;
  commands?(agentId?: string): Promise<Command[]>;
  questions?(id: string): Promise<Asking[]>;
  answer?(asking: Asking, answers: Answers): Promise<unknown>;
}

export const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A send as both kinds of agent chat take it. The server has the text of what is asked again. */
export function forAgent({ message, idempotencyKey, attachments, replaces, view }: Send) {
  if (replaces?.how === "retry") return { idempotencyKey, retryOf: replaces.runId, mayFork: true };
  if (replaces?.how === "regenerate") return { idempotencyKey, editOf: replaces.id };
  return { message, idempotencyKey, attachments, editOf: replaces?.id, timeZone: zone(), ...view };
}

type Found = Promise<[ThreadInfo[], string | null | undefined]>;
const MOST_PINNED = 100;

/** The pinned conversations, however old, and the newest `count` of the rest. */
export async function pinnedFirst(
  count: number,
  page: (pinned: boolean, limit: number, cursor?: string) => Found,
): Promise<ThreadPage> {
  const [pinned, rest] = await Promise.all([
    collect(MOST_PINNED, (limit, cursor) => page(true, limit, cursor)),
    collect(count, (limit, cursor) => page(false, limit, cursor)),
  ]);
  // One that is pinned between the two calls is in both.
  const others = rest.threads.filter(({ id }) => !pinned.threads.some((it) => it.id === id));
  return { threads: [...pinned.threads, ...others], hasMore: rest.hasMore };
}

/** Walks a cursor until `count` conversations are in hand. */
export async function collect(
  count: number,
  page: (limit: number, cursor?: string) => Found,
): Promise<ThreadPage> {
  const threads: ThreadInfo[] = [];
  let cursor: string | undefined;
  do {
    const [found, next] = await page(count - threads.length, cursor);
    threads.push(...found);
    cursor = next ?? undefined;
  } while (cursor && threads.length < count);
  return { threads, hasMore: Boolean(cursor) };
}
