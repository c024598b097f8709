import { batch, computed, signal } from "@preact/signals";
import { type Client, explain, hasStatus } from "../net/client";
import type {
  HistoryPage,
  Replaced,
  ReplyRoutes,
  Send,
  Surface,
  ThreadInfo,
} from "../surfaces/surface";
import type { Message } from "../types";
import { coalesce } from "./coalesce";
import { Draft } from "./draft";
import { newKey } from "./keys";
import {
  isUnfinished,
  newMessage,
  withNewest,
  withOlder,
  withQuestion,
  withReply,
} from "./messages";
import { Outbox, type Outgoing } from "./outbox";
import { findRead, type Recall } from "./recall";
import { LiveRun, routesOf } from "./run";
import type { Shelf } from "./shelf";
import { keepUnsent } from "./unsent";

/** One conversation: its history, the reply being written, and what has not been sent yet. */
export class Thread {
  /** Null until the first message has made the conversation. */
  readonly id;
  readonly info = signal<ThreadInfo | null>(null);
  readonly history = signal<HistoryPage>({ messages: [], older: null });
  readonly loaded = signal(false);
  readonly problem = signal<{ message: string; missing: boolean } | null>(null);
  readonly run = signal<LiveRun | null>(null);
  /** The last reply that ended while this conversation was open. */
  readonly finished = signal<Message | null>(null);
  readonly draft = new Draft();
  readonly outbox = new Outbox(
    (item, send) => this.deliver(item, send),
    () => this.surface.view?.(),
  );
  readonly messages = computed(() => {
    const { messages } = this.history.value;
    return this.run.value ? withReply(messages, this.run.value.placeholder) : messages;
  });
  readonly refresh = coalesce(() => this.loadNewest());

  /** The earlier version of the conversation that is shown, if one is. */
  private version?: string;
  /** By run, as it was typed. History has keys and passwords masked. */
  private readonly typed = new Map<string, string>();
  private readonly endedRuns = new Set<string>();
  /** Counts the page's own changes to history. A page fetched before one of them is stale. */
  private revision = 0;
  /** What is loaded is of another version, and must not be joined to the next page. */
  private outdated = false;
  private othersReply?: ReplyRoutes;
  private isOpen = false;
  private readonly dropped = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly surface: Surface,
    shelf: Shelf,
    id: string | null,
    private readonly openOther: (id: string) => void,
  ) {
    this.id = signal(id);
    this.loaded.value = id === null;
    keepUnsent(shelf, this, this.dropped.signal);
  }

  open(): void {
    this.isOpen = true;
    this.followNext();
    void this.refresh();
  }

  close(): void {
    this.isOpen = false;
    this.run.value?.leave();
    this.run.value = null;
    this.finished.value = null;
    this.othersReply = undefined;
  }

  /** It will not be opened again. What is on its way is still sent. */
  drop(): void {
    this.close();
    this.dropped.abort();
  }

  send(): void {
    const after = this.version && this.messages.value.at(-1)?.runId;
    batch(() => this.outbox.add({ ...this.draft.take(), relation: { after } }));
  }

  /** Sends `text` alone, and leaves the draft as it is. */
  ask(text: string): void {
    this.outbox.add({ text, context: null, files: [], choice: {} });
  }

  textOf({ runId, content }: Message): string {
    return this.typed.get(runId ?? "") ?? content;
  }

  /** Asks again what `message` asked or answered. The new attempt takes the place of the old. */
  retry(message: Message): void {
    const messages = this.messages.value;
    const upTo = messages.slice(0, messages.findIndex(({ id }) => id === message.id) + 1);
    const question = upTo.findLast(({ role }) => role === "user");
    const how = message.status === "completed" ? "regenerate" : "retry";
    if (question) this.askAgain(question, this.textOf(question), how);
  }

  revise(question: Message, text: string): void {
    this.askAgain(question, text, "edit");
  }

  /** An agent's session forks only at a turn that the gateway holds, and only for its owner. */
  canRevise(message: Message): boolean {
    if (isUnfinished(message)) return false;
    if (!this.surface.forks) return true;
    const usersChat = this.surface.kind === "operator" && this.info.value?.owner;
    return (message.seq ?? 0) > 0 && !usersChat;
  }

  /** The place of `question` among its versions. */
  versionOf({ versions, runId }: Message): number {
    return versions.indexOf((this.surface.forks ? this.id.value : runId) ?? "");
  }

  async showVersion(version: string): Promise<void> {
    if (this.surface.forks) return this.openOther(version);
    const page = await this.surface.history(this.id.value ?? "", undefined, version);
    this.version = version;
    this.revision++;
    this.history.value = withNewest(this.history.value, page);
  }

  /** Moves a refused message back into the composer. */
  async edit(item: Outgoing): Promise<void> {
    this.draft.putBack(item.message.content, await this.outbox.filesOf(item));
    this.outbox.remove(item);
  }

  async cancel(queued: Message): Promise<void> {
    if (queued.runId) await this.client.post(routesOf(queued.runId).stop);
    await this.refresh();
  }

  async loadOlder(): Promise<void> {
    const { older } = this.history.value;
    if (!older || !this.id.value) return;
    const page = await this.surface.history(this.id.value, older, this.version);
    if (this.history.value.older === older)
      this.history.value = withOlder(this.history.value, page);
  }

  readonly recall: Recall = (figure) =>
    findRead(figure, this.history.value, (older) =>
      this.surface.history(this.id.value ?? "", older, this.version),
    );

  private askAgain({ id, runId, context }: Message, text: string, how: Replaced["how"]): void {
    const relation = { replaces: { id, runId, how } };
    this.outbox.add({ text, context, relation, files: [], choice: {} });
  }

  private async loadNewest(): Promise<void> {
    const id = this.id.value;
    if (!id || !this.isOpen) return;
    const revision = this.revision;
    try {
      const page = await this.surface.history(id, undefined, this.version);
      // The page may hold a message whose acknowledgement is still on its way here.
      await this.outbox.attempt;
      if (revision !== this.revision) return void this.refresh();
      batch(() => {
        this.history.value = this.outdated ? page : withNewest(this.history.value, page);
        this.outdated = false;
        this.othersReply = page.live;
        this.info.value = page.info ?? this.info.value;
        this.loaded.value = true;
        this.problem.value = null;
        this.followNext();
      });
    } catch (error) {
      const missing = hasStatus(error, 404);
      this.problem.value = { message: explain(error), missing };
      if (missing) this.history.value = { messages: [], older: null };
    }
  }

  private async deliver(item: Outgoing, send: Send): Promise<void> {
    if (!this.id.value && this.surface.create) {
      this.id.value = await this.surface.create(item.choice, send);
    }
    const { runId, conversationId, sessionKey } = await this.surface.send(this.id.value, send);
    const question = { ...item.message, runId };
    this.typed.set(runId, send.message);
    this.version = undefined;
    batch(() => {
      this.id.value ??= conversationId;
      if (send.replaces && sessionKey && sessionKey !== this.id.value) {
        this.id.value = sessionKey;
        this.outdated = true;
      }
      this.outbox.remove(item);
      this.rewrite((messages) => withQuestion(messages, question, send.replaces));
    });
  }

  /** Follows one run at a time: a browser has only six connections to a server. */
  private followNext(): void {
    if (this.run.value || !this.isOpen) return;
    const { messages } = this.history.value;
    const runId = messages.find(
      (message) => message.runId && isUnfinished(message) && !this.endedRuns.has(message.runId),
    )?.runId;
    const routes = runId ? routesOf(runId) : this.othersReply;
    if (!routes) return;
    const stored = runId && messages.find((it) => it.runId === runId && it.role === "assistant");
    const blank = newMessage({ id: runId ?? newKey(), runId: runId ?? null, role: "assistant" });
    const run = new LiveRun(this.client, routes, stored || blank);
    this.run.value = run;
    void run.follow().then((reply) => {
      if (!reply) return;
      if (runId) this.endedRuns.add(runId);
      this.othersReply = undefined;
      batch(() => {
        this.run.value = null;
        this.finished.value = reply;
        this.rewrite((messages) => withReply(messages, reply));
      });
    });
  }

  private rewrite(change: (messages: Message[]) => Message[]): void {
    this.revision++;
    this.history.value = { ...this.history.value, messages: change(this.history.value.messages) };
    this.followNext();
    void this.refresh();
  }
}
