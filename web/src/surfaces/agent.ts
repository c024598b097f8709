import { ApiError, type Client, explain, path } from "../net/client";
import type {
  Accepted,
  Asking,
  AskingList,
  Bootstrap,
  CreateParams,
  GatewayMessage,
  History,
  Message,
  SendParams,
  Session,
  SessionPage,
  SessionPayload,
} from "../types";
import { msg, t } from "../words/words";
import {
  type Answers,
  type Choice,
  collect,
  type ExportFormat,
  forAgent,
  gatewayAway,
  type Send,
  type Service,
  type Surface,
  type ThreadFilter,
  type ThreadInfo,
  type View,
} from "./surface";

/** What the server calls a chat that has no title yet. */
const UNTITLED = msg("New chat");

/** A user's own chats with agents. With `only`, the chats with that one agent. */
export class AgentSurface implements Surface {
  readonly kind = "agent";
  readonly forks = true;
  readonly topic = "sessions.changed";
  private firstAgent?: string;

  constructor(
    private readonly client: Client,
    private readonly only?: string,
    readonly view: () => View = () => ({}),
  ) {}

  async service(): Promise<Service> {
    try {
      const { agents: all, models, fileLimits } = await this.rpc<Bootstrap>("currychat.bootstrap");
      const agents = all.filter(({ id }) => !this.only || id === this.only);
      if (!agents[0]) {
        const detail = t("Ask an administrator for one.");
        const outage = { title: t("No agent is available"), detail, lasting: true };
        return { outage, fileLimits: null, catalog: null };
      }
      this.firstAgent = agents[0].id;
      return { outage: null, fileLimits, catalog: { agents, models } };
    } catch (error) {
      if (!(error instanceof ApiError) || error.transient) throw error;
      const outage = gatewayAway();
      if (!error.code?.startsWith("OPENCLAW_")) outage.detail = explain(error);
      return { outage, fileLimits: null, catalog: null };
    }
  }

  list(filter: ThreadFilter, count: number) {
    return collect(count, async (limit, cursor) => {
      const params = { ...filter, limit, cursor };
      const page = await this.rpc<SessionPage>("currychat.sessions.list", params);
      const sessions = page.sessions.filter(({ agentId }) => !this.only || agentId === this.only);
      return [sessions.map(describe), page.nextCursor];
    });
  }

  async history(sessionKey: string, cursor?: string) {
    const page = await this.rpc<History>("currychat.sessions.history", { sessionKey, cursor });
    const all = [...page.messages.map(plain), ...page.pending];
    const byId = new Map(all.map((message) => [message.id, message]));
    const messages = page.order.flatMap((id) => byId.get(id) ?? []);
    const older = (page.hasMore && page.nextCursor) || null;
    return { messages, older, info: describe(page.session) };
  }

  async create({ model, ...choice }: Choice, first: Send) {
    const agentId = choice.agentId ?? (await this.defaultAgent());
    const { message: firstMessage, idempotencyKey } = first;
    const params: CreateParams = { agentId, model, firstMessage, idempotencyKey };
    return (await this.rpc<SessionPayload>("currychat.sessions.create", params)).session.sessionKey;
  }

  send(sessionKey: string, send: Send) {
    const params: SendParams = { sessionKey, ...forAgent(send) };
    return this.rpc<Accepted>("chat.send", params);
  }

  rename(sessionKey: string, label: string) {
    return this.rpc("currychat.sessions.patch", { sessionKey, label });
  }

  archive(sessionKey: string) {
    return this.rpc("currychat.sessions.patch", { sessionKey, archived: true });
  }

  restore(sessionKey: string) {
    return this.rpc("currychat.sessions.patch", { sessionKey, archived: false });
  }

  pin(sessionKey: string, pinned: boolean) {
    return this.rpc("currychat.sessions.patch", { sessionKey, pinned });
  }

  setModel(sessionKey: string, modelOverride: string | null) {
    return this.rpc("currychat.sessions.patch", { sessionKey, modelOverride });
  }

  remove(sessionKey: string) {
    return this.rpc("currychat.sessions.delete", { sessionKey });
  }

  async questions(sessionKey: string) {
    return (await this.rpc<AskingList>("currychat.questions.list", { sessionKey })).questions;
  }

  answer({ id, sessionKey }: Asking, answers: Answers) {
    return this.rpc("currychat.questions.answer", { sessionKey, id, answers });
  }

  exportRoute(id: string, format: ExportFormat) {
    return path`api/sessions/${id}/export?format=${format}`;
  }

  /** A message can be sent before the list of agents has come. */
  private async defaultAgent(): Promise<string> {
    const outage = this.firstAgent ? null : (await this.service()).outage;
    if (!this.firstAgent) throw new Error(`${outage?.title}. ${outage?.detail}`);
    return this.firstAgent;
  }

  private rpc<T>(method: string, params?: object): Promise<T> {
    return this.client.post(`api/rpc/${method}`, params);
  }
}

function describe(session: Session): ThreadInfo {
  const { sessionKey: id, displayName, label, updatedAt, archived, agentId, model } = session;
  const title = label ?? (displayName === UNTITLED ? t(UNTITLED) : displayName);
  const updated = new Date(updatedAt).toISOString();
  const { pinned, modelOverride: chosenModel } = session;
  return { id, title, updatedAt: updated, archived, agentId, model, chosenModel, pinned };
}

function plain({ content, ...message }: GatewayMessage): Message {
  const text = typeof content === "string" ? content : content.map((part) => part.text).join("");
  return { ...message, content: text };
}
