import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { Changes } from "../net/changes";
import { type Client, explain } from "../net/client";
import type { Service, Surface, ThreadFilter, ThreadInfo, ThreadPage } from "../surfaces/surface";
import type { Me } from "../types";
import { coalesce } from "./coalesce";
import { Shelf } from "./shelf";
import { Thread } from "./thread";

const LIST_STEP = 30;
const THREADS_KEPT = 8;
const CHECK_MS = { up: 30_000, down: 3_000 };

/** One surface in use: whether it works, its conversations, and the one that is open. */
export class Chat {
  readonly service = signal<Service | null>(null);
  readonly filter = signal<ThreadFilter>({ q: "", archived: false });
  readonly list = signal<ThreadPage | null>(null);
  readonly listProblem = signal<string | null>(null);
  readonly thread;
  readonly changes;
  readonly refreshList = coalesce(() => this.loadList());
  readonly title = computed(() => {
    const { info, messages } = this.thread.value;
    return info.value?.title ?? messages.value[0]?.content.slice(0, 80) ?? "New chat";
  });
  /** The name over each reply. */
  readonly speaker = computed(() => {
    if (this.surface.kind === "concierge") return "Concierge";
    const { info, draft } = this.thread.value;
    const agents = this.service.value?.catalog?.agents ?? [];
    const id = info.value?.agentId ?? draft.choice.value.agentId ?? agents[0]?.id;
    return agents.find((agent) => agent.id === id)?.name ?? id ?? "Agent";
  });

  private readonly shelf;
  private readonly stopWatching;
  private recent: Thread[] = [];
  private listCount = LIST_STEP;
  private nextCheck?: ReturnType<typeof setTimeout>;
  private closed = false;

  constructor(
    private readonly client: Client,
    me: Me,
    readonly surface: Surface,
    id: string | null,
  ) {
    this.shelf = new Shelf().within(client.base.href, me.team, me.id, surface.kind);
    this.thread = signal(this.recall(id));
    this.thread.value.open();
    this.changes = new Changes(client);
    this.changes.on(surface.topic, (ids) => {
      const thread = this.thread.value;
      void this.refreshList();
      if (!ids || ids.has(thread.id.value ?? "")) void thread.refresh();
    });
    // The list follows the open conversation even where the socket cannot connect.
    this.stopWatching = effect(() => {
      void this.thread.value.id.value;
      void this.thread.value.finished.value;
      untracked(this.refreshList);
    });
    void this.check();
  }

  /** Opens a conversation; null opens a new one. */
  open(id: string | null): void {
    const thread = this.recall(id);
    if (thread === this.thread.value) return;
    batch(() => {
      this.thread.value.close();
      this.thread.value = thread;
      this.describeOpenThread();
      thread.open();
    });
  }

  async refresh(): Promise<void> {
    await Promise.all([this.check(), this.refreshList(), this.thread.value.refresh()]);
  }

  search(change: Partial<ThreadFilter>): void {
    this.filter.value = { ...this.filter.value, ...change };
    this.listCount = LIST_STEP;
    void this.refreshList();
  }

  showOlder(): Promise<void> {
    this.listCount += LIST_STEP;
    return this.refreshList();
  }

  async rename(info: ThreadInfo, title: string): Promise<void> {
    await this.surface.rename(info.id, title);
    await this.changed({ ...info, title });
  }

  async restore(info: ThreadInfo): Promise<void> {
    await this.surface.restore?.(info.id);
    await this.changed({ ...info, archived: false });
  }

  async archive(info: ThreadInfo): Promise<void> {
    await this.surface.archive(info.id);
    await this.forget(info.id);
  }

  async remove(info: ThreadInfo): Promise<void> {
    await this.surface.remove?.(info.id);
    this.shelf.set(`unsent:${info.id}`, null);
    await this.forget(info.id);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.nextCheck);
    this.stopWatching();
    this.changes.close();
    this.thread.value.close();
  }

  private changed(info: ThreadInfo): Promise<void> {
    const thread = this.recent.find(({ id }) => id.value === info.id);
    if (thread) thread.info.value = info;
    return this.refreshList();
  }

  private forget(id: string): Promise<void> {
    if (this.thread.value.id.value === id) this.open(null);
    this.recent = this.recent.filter((thread) => thread.id.value !== id);
    return this.refreshList();
  }

  /** Recent conversations reopen at once. One with unsent work is never let go. */
  private recall(id: string | null): Thread {
    const thread =
      this.recent.find((known) => known.id.value === id) ??
      new Thread(this.client, this.surface, this.shelf, id);
    this.recent = [thread, ...this.recent.filter((other) => other !== thread)].filter(
      ({ outbox, draft }, index) =>
        index < THREADS_KEPT || outbox.items.value.length || draft.files.value.length,
    );
    return thread;
  }

  private async loadList(): Promise<void> {
    try {
      this.list.value = await this.surface.list(this.filter.value, this.listCount);
      this.listProblem.value = null;
      this.describeOpenThread();
    } catch (error) {
      this.listProblem.value = explain(error);
    }
  }

  private describeOpenThread(): void {
    const { id, info } = this.thread.value;
    info.value = this.list.value?.threads.find((row) => row.id === id.value) ?? info.value;
  }

  /** When Frontdesk itself is away the last answer stands, so that people can go on typing. */
  private async check(): Promise<void> {
    const before = this.service.value;
    const now = await this.surface.service().catch(() => before);
    this.service.value = now;
    clearTimeout(this.nextCheck);
    if (this.closed) return;
    const up = now && !now.outage;
    // Only operators see a live status. Each user's check would cost the gateway several calls.
    if (!up || this.surface.kind === "operator") {
      const pause = up || now?.outage?.lasting ? CHECK_MS.up : CHECK_MS.down;
      this.nextCheck = setTimeout(() => this.check(), pause);
    }
    if (up && before?.outage) await Promise.all([this.refreshList(), this.thread.value.refresh()]);
  }
}
