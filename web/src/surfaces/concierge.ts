import { type Client, path } from "../net/client";
import type {
  Accepted,
  ConciergeQuestion,
  ConversationDetail,
  ConversationInfo,
  ConversationList,
  SliceList,
} from "../types";
import {
  type ExportFormat,
  pinnedFirst,
  type Send,
  type Service,
  type Surface,
  type ThreadFilter,
  type ThreadInfo,
  type View,
  zone,
} from "./surface";

const conversation = (id: string) => path`api/concierge/conversations/${id}`;

export class ConciergeSurface implements Surface {
  readonly kind = "concierge";
  readonly forks = false;
  readonly topic = "conversations.changed";

  constructor(
    private readonly client: Client,
    readonly view: () => View = () => ({}),
  ) {}

  async service(): Promise<Service> {
    const { fileLimits } = await this.client.get<SliceList>("api/concierge/slices");
    return { outage: null, fileLimits, catalog: null };
  }

  list({ q, archived }: ThreadFilter, count: number) {
    // Idle conversations archive themselves, so a search has to look there too.
    const status = archived ? "archived" : q ? null : "active";
    return pinnedFirst(count, async (pinned, limit, cursor) => {
      // A pinned one stays in the list when it archives itself.
      const query = { q, status: pinned && !archived ? null : status, pinned, limit, cursor };
      const page = await this.client.get<ConversationList>("api/concierge/conversations", query);
      return [page.conversations.map(describe), page.nextCursor];
    });
  }

  async history(id: string, before?: string, version?: string) {
    const detail = await this.client.get<ConversationDetail>(conversation(id), { before, version });
    return { messages: detail.messages, older: detail.nextBefore, info: describe(detail) };
  }

  send(conversationId: string | null, { view, replaces, context: _, ...send }: Send) {
    const body: ConciergeQuestion = { ...send, conversationId, timeZone: zone() };
    if (replaces?.how === "edit") Object.assign(body, view, { editOf: replaces.runId });
    // Asked again, it keeps the page and filters that it was first asked with.
    else if (replaces) body.retryOf = replaces.runId;
    else Object.assign(body, view);
    return this.client.post<Accepted>("api/concierge/runs", body);
  }

  rename(id: string, title: string) {
    return this.client.call("PATCH", conversation(id), { title });
  }

  pin(id: string, pinned: boolean) {
    return this.client.call("PATCH", conversation(id), { pinned });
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

function describe(info: ConversationInfo): ThreadInfo {
  const { id, title, updatedAt, status, pinned, userId, userName } = info;
  const owner = { id: userId, name: userName };
  return { id, title, updatedAt, archived: status === "archived", pinned, owner };
}
