import { batch, computed, effect, signal } from "@preact/signals";
import { type Client, explain, hasStatus } from "../net/client";
import type { HistoryPage, Send, Surface, ThreadInfo } from "../surfaces/surface";
import type { Context, Message } from "../types";
import { coalesce } from "./coalesce";
import { Draft } from "./draft";
import { isUnfinished, keyOf, withNewest, withOlder, withReply } from "./messages";
import { Outbox, type Outgoing } from "./outbox";
import { LiveRun, stopRun } from "./run";
import type { Shelf } from "./shelf";

interface Unsent {
  text: string;
  context: Context | null;
  outbox: Outgoing[];
}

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
  readonly outbox = new Outbox((item, send) => this.deliver(item, send));
  readonly messages = computed(() => {
    const { messages } = this.history.value;
    return this.run.value ? withReply(messages, this.run.value.placeholder) : messages;
  });
  readonly refresh = coalesce(() => this.loadNewest());

  private readonly endedRuns = new Set<string>();
  /** Counts the page's own changes to history. A page fetched before one of them is stale. */
  private revision = 0;
  private isOpen = false;

  constructor(
    private readonly client: Client,
    private readonly surface: Surface,
    shelf: Shelf,
    id: string | null,
  ) {
    this.id = signal(id);
    this.loaded.value = id === null;
    this.keepUnsentOn(shelf);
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
  }

  send(): void {
    batch(() => this.outbox.add(this.draft.take()));
  }

  /** Sends `text` alone, and leaves the draft as it is. */
  ask(text: string): void {
    this.outbox.add({ text, context: null, files: [], choice: {} });
  }

  /** Asks again what `failed` asked or answered, as a new message. */
  retry(failed: Message): void {
    const messages = this.messages.value;
    const upTo = messages.slice(0, messages.indexOf(failed) + 1);
    const question = upTo.findLast(({ role }) => role === "user");
    if (!question) return;
    const { content: text, context, runId: retryOf } = question;
    this.outbox.add({ text, context, retryOf, files: [], choice: {} });
  }

  /** Moves a refused message back into the composer. */
  async edit(item: Outgoing): Promise<void> {
    this.draft.putBack(item.message.content, await this.outbox.filesOf(item));
    this.outbox.remove(item);
  }

  async cancel(queued: Message): Promise<void> {
    if (queued.runId) await stopRun(this.client, queued.runId);
    await this.refresh();
  }

  async loadOlder(): Promise<void> {
    const { older } = this.history.value;
    if (!older || !this.id.value) return;
    const page = await this.surface.history(this.id.value, older);
    if (this.history.value.older === older)
      this.history.value = withOlder(this.history.value, page);
  }

  private async loadNewest(): Promise<void> {
    const id = this.id.value;
    if (!id || !this.isOpen) return;
    const revision = this.revision;
    try {
      const page = await this.surface.history(id);
      // The page may hold a message whose acknowledgement is still on its way here.
      await this.outbox.attempt;
      if (revision !== this.revision) return void this.refresh();
      batch(() => {
        this.history.value = withNewest(this.history.value, page);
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
    const { runId, conversationId } = await this.surface.send(this.id.value, send);
    const question = { ...item.message, runId };
    batch(() => {
      this.id.value ??= conversationId;
      this.outbox.remove(item);
      this.rewrite((messages) =>
        messages.some((known) => keyOf(known) === keyOf(question))
          ? messages
          : [...messages, question],
      );
    });
  }

  /** Follows one run at a time: a browser has only six connections to a server. */
  private followNext(): void {
    if (this.run.value || !this.isOpen) return;
    const { messages } = this.history.value;
    const runId = messages.find(
      (message) => message.runId && isUnfinished(message) && !this.endedRuns.has(message.runId),
    )?.runId;
    if (!runId) return;
    const stored = messages.find((other) => other.runId === runId && other.role === "assistant");
    const run = new LiveRun(this.client, runId, stored);
    this.run.value = run;
    void run.follow().then((reply) => {
      if (!reply) return;
      this.endedRuns.add(runId);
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

  private keepUnsentOn(shelf: Shelf): void {
    const slot = () => `unsent:${this.id.value ?? ""}`;
    let current = slot();
    const stored = shelf.get<Unsent>(current);
    if (stored) {
      this.draft.text.value = stored.text;
      this.draft.context.value = stored.context;
      this.outbox.resume(stored.outbox);
    }
    effect(() => {
      const { text, context } = this.draft;
      const unsent = { text: text.value, context: context.value, outbox: this.outbox.items.value };
      if (slot() !== current) shelf.set(current, null);
      current = slot();
      shelf.set(current, unsent.text || unsent.context || unsent.outbox.length ? unsent : null);
    });
  }
}
