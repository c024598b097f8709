import { signal } from "@preact/signals";
import { type Client, path } from "../net/client";
import type {
  Accepted,
  Asking,
  AskingList,
  Catalog,
  CommandList,
  GatewayStatus,
  MessagePage,
  NewSession,
  OperatorSend,
  OperatorSession,
  SessionList,
  SessionReply,
} from "../types";
import { gatewayAdvice } from "../words/errors";
import { t } from "../words/words";
import {
  type Answers,
  type Choice,
  type ExportFormat,
  forAgent,
  type Send,
  type Service,
  type Surface,
  type ThreadFilter,
  type ThreadInfo,
} from "./surface";

const session = (id: string) => path`api/openclaw/sessions/${id}`;

export class OperatorSurface implements Surface {
  readonly kind = "operator";
  readonly forks = true;
  readonly topic = "sessions.changed";
  readonly status = signal<GatewayStatus | null>(null);

  constructor(private readonly client: Client) {}

  async service(): Promise<Service> {
    const status = await this.client.get<GatewayStatus>("api/openclaw/status");
    this.status.value = status;
    const { configured, reachable, label, message, fileLimits } = status;
    if (!reachable) {
      const title = configured
        ? t("{name} cannot be reached", { name: label })
        : t("OpenClaw is not set up yet");
      return { outage: { title, detail: gatewayAdvice(message) }, fileLimits, catalog: null };
    }
    // Chat works without the catalog; only the choice of agent and model is lost.
    const catalog = await this.client.get<Catalog>("api/openclaw/agents").catch(() => null);
    return { outage: null, fileLimits, catalog };
  }

  async list(filter: ThreadFilter, limit: number) {
    const page = await this.client.get<SessionList>("api/openclaw/sessions", { ...filter, limit });
    return { threads: page.sessions.map(describe), hasMore: page.hasMore };
  }

  async history(id: string, before?: string) {
    const page = await this.client.get<MessagePage>(`${session(id)}/messages`, { before });
    const info = page.session ? describe(page.session) : undefined;
    const routes = { events: `${session(id)}/live`, stop: `${session(id)}/stop` };
    const live = page.live ? routes : undefined;
    return { messages: page.messages, older: page.nextBefore, info, live };
  }

  async create(choice: Choice, { idempotencyKey }: Send) {
    // Making a session twice under one key gives the same one, so a lost answer is harmless.
    const body: NewSession = { ...choice, key: `frontdesk:${idempotencyKey}` };
    return (await this.client.post<SessionReply>("api/openclaw/sessions", body)).session.id;
  }

  send(id: string, send: Send) {
    const body: OperatorSend = forAgent(send);
    if (body.message) body.context = send.context;
    return this.client.post<Accepted>(`${session(id)}/runs`, body);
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

  pin(id: string, pinned: boolean) {
    return this.client.call("PATCH", session(id), { pinned });
  }

  setModel(id: string, model: string | null) {
    return this.client.call("PATCH", session(id), { model });
  }

  async commands(agentId?: string) {
    return (await this.client.get<CommandList>("api/openclaw/commands", { agentId })).commands;
  }

  async questions() {
    return (await this.client.get<AskingList>("api/openclaw/questions")).questions;
  }

  answer({ id }: Asking, answers: Answers) {
    return this.client.post(path`api/openclaw/questions/${id}`, { answers });
  }

  exportRoute(id: string, format: ExportFormat) {
    return `${session(id)}/export?format=${format}`;
  }
}

function describe(row: OperatorSession): ThreadInfo {
  return { ...row, updatedAt: row.lastMessageAt, chosenModel: row.model };
}
