import { type Client, path } from "../net/client";
import type {
  Accepted,
  ConversationDetail,
  ConversationInfo,
  ConversationList,
  Question,
} from "../types";
import {
  collect,
  type ExportFormat,
  type Send,
  type Service,
  type Surface,
  type ThreadFilter,
  type ThreadInfo,
} from "./surface";

/** What the user is looking at when they ask. */
export type View = Pick<Question, "route" | "filters">;

const conversation = (id: string) => path`api/concierge/conversations/${id}`;

export class ConciergeSurface implements Surface {
  readonly kind = "concierge";
  readonly topic = "conversations.changed";

  constructor(
    private readonly client: Client,
    private readonly view: () => View = () => ({}),
  ) {}

  async service(): Promise<Service> {
    return { outage: null, fileLimits: null, catalog: null };
  }

  list({ q, archived }: ThreadFilter, count: number) {
    // Idle conversations archive themselves, so a search has to look there too.
    const status = archived ? "archived" : q ? null : "active";
    return collect(count, async (limit, cursor) => {
      const query = { q, status, limit, cursor };
      const page = await this.client.get<ConversationList>("api/concierge/conversations", query);
      return [page.conversations.map(describe), page.nextCursor];
    });
  }

  async history(id: string, before?: string) {
    const detail = await this.client.get<ConversationDetail>(conversation(id), { before });
    return { messages: detail.messages, older: detail.nextBefore, info: describe(detail) };
  }

  send(conversationId: string | null, { message, idempotencyKey }: Send) {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const body: Question = { message, conversationId, idempotencyKey, timeZone, ...this.view() };
    return this.client.post<Accepted>("api/concierge/runs", body);
  }

  rename(id: string, title: string) {
    return this.client.call("PATCH", conversation(id), { title });
  }

  archive(id: string) {
    return this.client.post(`${conversation(id)}/archive`);
  }

  remove(id: string) {
    return this.client.request(conversation(id), { method: "DELETE" });
  }

  exportRoute(id: string, format: ExportFormat) {
    return `${conversation(id)}/export?format=${format}`;
  }
}

function describe({ id, title, updatedAt, status }: ConversationInfo): ThreadInfo {
  return { id, title, updatedAt, archived: status === "archived" };
}
