import type { Topic } from "../net/changes";
import type { Accepted, AttachmentInput, Catalog, Context, FileLimits, Message } from "../types";

export type Kind = "operator" | "agent" | "concierge";
export type ExportFormat = "markdown" | "json";

/** Whether a surface can be used now, and with what. */
export interface Service {
  /** Why nothing can be sent, or null. A `lasting` one needs someone to act. */
  outage: { title: string; detail: string; lasting?: boolean } | null;
  fileLimits: FileLimits | null;
  catalog: Catalog | null;
}

export interface ThreadInfo {
  id: string;
  title: string;
  updatedAt: string | null;
  archived: boolean;
  /** Who answers there, if not the surface's usual speaker. */
  agentId?: string | null;
  model?: string | null;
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
}

/** The agent and model of a new chat. Absent means the default. */
export interface Choice {
  agentId?: string;
  model?: string;
}

export interface Send {
  message: string;
  idempotencyKey: string;
  attachments?: AttachmentInput[];
  context?: Context | null;
  retryOf?: string | null;
}

/** All that differs between operator chat, agent chat and the concierge. */
export interface Surface {
  readonly kind: Kind;
  readonly topic: Topic;
  service(): Promise<Service>;
  /** The newest `count` conversations. */
  list(filter: ThreadFilter, count: number): Promise<ThreadPage>;
  history(id: string, before?: string): Promise<HistoryPage>;
  /** Absent where the first send makes the conversation. */
  create?(choice: Choice, first: Send): Promise<string>;
  send(id: string | null, send: Send): Promise<Accepted>;
  rename(id: string, title: string): Promise<unknown>;
  archive(id: string): Promise<unknown>;
  restore?(id: string): Promise<unknown>;
  remove?(id: string): Promise<unknown>;
  exportRoute(id: string, format: ExportFormat): string;
}

/** Walks a cursor until `count` conversations are in hand. */
export async function collect(
  count: number,
  page: (limit: number, cursor?: string) => Promise<[ThreadInfo[], string | null | undefined]>,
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
