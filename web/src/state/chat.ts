import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { explain } from "../net/client";
import {
  gatewayAway,
  type Service,
  type Surface,
  type ThreadFilter,
  type ThreadInfo,
  type ThreadPage,
} from "../surfaces/surface";
import { t } from "../words/words";
import { coalesce } from "./coalesce";
import type { User } from "./session";
import { Shelf } from "./shelf";
import { Thread } from "./thread";
import { forgetUnsent } from "./unsent";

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
    const { id, title } = info.value ?? {};
    // Until the gateway has given a session a title, that is its key.
    const opening = messages.value[0]?.content.slice(0, 80);
    return (title === id ? (opening ?? title) : title) ?? t("New chat");
  });
  readonly agentId = computed(() => {
    const { id, info, draft } = this.thread.value;
    const [first] = this.service.value?.catalog?.agents ?? [];
    return info.value?.agentId ?? draft.choice.value.agentId ?? (id.value ? undefined : first?.id);
  });
  /** The name over each reply. */
  readonly speaker = computed(() => {
    if (this.surface.kind === "concierge") return t("Concierge");
    const agents = this.service.value?.catalog?.agents ?? [];
    const id = this.agentId.value;
    return agents.find((agent) => agent.id === id)?.name ?? id ?? t("Agent");
  });

  /** The owner of the open conversation, if that is someone else. */
  readonly stranger = computed(() => {
    const owner = this.thread.value.info.value?.owner;
    return owner && owner.id !== this.userId ? (owner.name ?? owner.id) : null;
  });

  readonly userId: string;
  private readonly client;
  private readonly shelf;
  private readonly stopListening;
  private readonly stopWatching;
  private readonly stopChecking;
  private readonly check = coalesce(() => this.checkService());
  private recent: Thread[] = [];
  private listCount = LIST_STEP;
  private nextCheck?: ReturnType<typeof setTimeout>;
  private closed = false;

  constructor(
    { client, me, changes }: User,
    readonly surface: Surface,
    id: string | null,
  ) {
    this.userId = me.id;
    this.client = client;
    this.shelf = new Shelf().within(client.base.href, me.team, me.id, surface.kind);
    this.thread = signal(this.recall(id));
    this.thread.value.open();
    this.changes = changes;
    this.stopListening = changes.on(surface.topic, (ids) => {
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
    this.stopChecking = effect(() => {
      void changes.gatewayAway.value;
      untracked(this.check);
    });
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

  async pin(info: ThreadInfo, pinned: boolean): Promise<void> {
    await this.surface.pin(info.id, pinned);
    await this.changed({ ...info, pinned });
  }

  async setModel(info: ThreadInfo, model: string | null): Promise<void> {
    await this.surface.setModel?.(info.id, model);
    await this.changed({ ...info, chosenModel: model });
    await this.thread.value.refresh();
  }

  async restore(info: ThreadInfo): Promise<void> {
    await this.surface.restore?.(info.id);
    await this.changed({ ...info, archived: false });
  }

  async archive(info: ThreadInfo): Promise<void> {
    await this.surface.archive(info.id);
    const { id, draft } = this.thread.value;
    // Nobody is taken away from what they are typing.
    const writing = draft.text.value !== "" || draft.files.value.length > 0;
    if (id.value === info.id && writing) await this.changed({ ...info, archived: true });
    else await this.forget(info.id);
  }

  async remove(info: ThreadInfo): Promise<void> {
    await this.surface.remove?.(info.id);
    await this.forget(info.id);
    forgetUnsent(this.shelf, info.id);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.nextCheck);
    this.stopWatching();
    this.stopChecking();
    this.stopListening();
    this.keep([]);
  }

  private changed(info: ThreadInfo): Promise<void> {
    const thread = this.recent.find(({ id }) => id.value === info.id);
    if (thread) thread.info.value = info;
    return this.refreshList();
  }

  private forget(id: string): Promise<void> {
    if (this.thread.value.id.value === id) this.open(null);
    this.keep(this.recent.filter((thread) => thread.id.value !== id));
    return this.refreshList();
  }

  /** Recent conversations reopen at once. One with unsent work is never let go. */
  private recall(id: string | null): Thread {
    const thread =
      this.recent.find((known) => known.id.value === id) ??
      new Thread(this.client, this.surface, this.shelf, id, (other) => this.open(other));
    const kept = [thread, ...this.recent.filter((other) => other !== thread)].filter(
      ({ outbox, draft }, index) =>
        index < THREADS_KEPT || outbox.items.value.length || draft.files.value.length,
    );
    this.keep(kept);
    return thread;
  }

  private keep(threads: Thread[]): void {
    for (const thread of this.recent) if (!threads.includes(thread)) thread.drop();
    this.recent = threads;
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
  private async checkService(): Promise<void> {
    const before = this.service.value;
    let now = await this.surface.service().catch(() => before);
    if (now && this.surface.kind === "agent" && this.changes.gatewayAway.value) {
      now = { ...now, outage: gatewayAway() };
    }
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
