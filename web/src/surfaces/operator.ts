import { signal } from "@preact/signals";
import { type Client, path } from "../net/client";
import type {
  Accepted,
  Catalog,
  GatewayStatus,
  MessagePage,
  NewSession,
  OperatorSend,
  SessionList,
  SessionReply,
} from "../types";
import type { Choice, ExportFormat, Send, Service, Surface, ThreadFilter } from "./surface";

const session = (id: string) => path`api/openclaw/sessions/${id}`;

export class OperatorSurface implements Surface {
  readonly kind = "operator";
  readonly topic = "sessions.changed";
  readonly status = signal<GatewayStatus | null>(null);

  constructor(private readonly client: Client) {}

  async service(): Promise<Service> {
    const status = await this.client.get<GatewayStatus>("api/openclaw/status");
    this.status.value = status;
    const { configured, reachable, label, message: detail, fileLimits } = status;
    if (!reachable) {
      const title = configured ? `${label} cannot be reached` : "OpenClaw is not set up yet";
      return { outage: { title, detail }, fileLimits, catalog: null };
    }
    // Chat works without the catalog; only the choice of agent and model is lost.
    const catalog = await this.client.get<Catalog>("api/openclaw/agents").catch(() => null);
    return { outage: null, fileLimits, catalog };
  }

  async list(filter: ThreadFilter, limit: number) {
    const page = await this.client.get<SessionList>("api/openclaw/sessions", { ...filter, limit });
    const threads = page.sessions.map((row) => ({ ...row, updatedAt: row.lastMessageAt }));
    return { threads, hasMore: page.hasMore };
  }

  async history(id: string, before?: string) {
    const page = await this.client.get<MessagePage>(`${session(id)}/messages`, { before });
    return { messages: page.messages, older: page.nextBefore };
  }

  async create(choice: Choice, { idempotencyKey }: Send) {
    // Making a session twice under one key gives the same one, so a lost answer is harmless.
    const body: NewSession = { ...choice, key: `frontdesk:${idempotencyKey}` };
    return (await this.client.post<SessionReply>("api/openclaw/sessions", body)).session.id;
  }

  send(id: string, send: Send) {
    return this.client.post<Accepted>(`${session(id)}/runs`, send satisfies OperatorSend);
  }

  rename(id: string, title: string) {
    return this.client.call("PATCH", session(id), { title });
  }

  archive(id: string) {
    return this.client.call("PATCH", session(id), { archived: true });
  }

  restore(id: string) {
    return this.client.call("PATCH", session(id), { archived: false });
  }

  exportRoute(id: string, format: ExportFormat) {
    return `${session(id)}/export?format=${format}`;
  }
}
