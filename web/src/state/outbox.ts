import { signal } from "@preact/signals";
import { backoff } from "../net/backoff";
import { explain, isTransient } from "../net/client";
import type { Choice, Relation, Send, View } from "../surfaces/surface";
import type { Context, Message } from "../types";
import { t } from "../words/words";
import { describeFile, encodeFile, heldFiles } from "./files";
import { newKey } from "./keys";
import { newMessage } from "./messages";

/** A message that the server has not acknowledged. Its `id` is its idempotency key. */
export interface Outgoing {
  message: Message;
  choice: Choice;
  /** What the user was looking at when they wrote it. */
  view?: View;
  relation?: Relation;
  /** An attempt got no answer, and another will follow. */
  waiting?: boolean;
  /** Why the server turned it down. */
  refusal?: string;
}

export interface Written {
  text: string;
  files: File[];
  context: Context | null;
  choice: Choice;
  relation?: Relation;
}

/** Sends messages in order, each under one key until the server has answered for it. */
export class Outbox {
  readonly items = signal<Outgoing[]>([]);
  /** Settles once no request is on its way. */
  attempt: Promise<unknown> = Promise.resolve();
  private readonly files = new Map<string, File[]>();
  private draining = false;

  constructor(
    private readonly deliver: (item: Outgoing, send: Send) => Promise<void>,
    private readonly view: () => View | undefined,
  ) {}

  add({ text: content, files, context, choice, relation }: Written): void {
    const id = newKey();
    const attachments = files.map(describeFile);
    const message = newMessage({
      id,
      role: "user",
      status: "queued",
      content,
      context,
      attachments,
    });
    if (files.length) {
      this.files.set(id, files);
      void heldFiles.put(id, files);
    }
    this.resume([{ message, choice, relation, ...this.look() }]);
  }

  resume(items: Outgoing[]): void {
    this.items.value = [...this.items.value, ...items];
    void this.drain();
  }

  retry(item: Outgoing): void {
    this.change(item, { refusal: undefined, ...(item.view ? {} : this.look()) });
    void this.drain();
  }

  remove({ message: { id, attachments } }: Outgoing): void {
    this.items.value = this.items.value.filter(({ message }) => message.id !== id);
    this.files.delete(id);
    if (attachments.length) void heldFiles.drop(id);
  }

  async filesOf({ message: { id, attachments } }: Outgoing): Promise<File[]> {
    return attachments.length ? (this.files.get(id) ?? (await heldFiles.get(id)) ?? []) : [];
  }

  /** A copy, since the page may change its filters in place. A page's faulty one is a refusal. */
  private look(): Pick<Outgoing, "view" | "refusal"> {
    try {
      return { view: JSON.parse(JSON.stringify(this.view() ?? {})) };
    } catch {
      return { refusal: t("The `filters` of this page's chat are not valid JSON.") };
    }
  }

  private async drain(): Promise<void> {
    if (this.draining) return;
    this.draining = true;
    let failures = 0;
    for (let item = this.next(); item; item = this.next()) {
      try {
        const attempt = this.send(item);
        this.attempt = attempt.catch(() => null);
        await attempt;
        failures = 0;
      } catch (error) {
        const waiting = isTransient(error);
        this.change(item, { waiting, refusal: waiting ? undefined : explain(error) });
        if (waiting) await backoff(failures++);
      }
    }
    this.draining = false;
  }

  private next(): Outgoing | undefined {
    return this.items.value.find((item) => !item.refusal);
  }

  private async send(item: Outgoing): Promise<void> {
    const { id: idempotencyKey, content: message, context } = item.message;
    const files = await this.filesOf(item);
    if (files.length < item.message.attachments.length) {
      throw new Error(t("The browser no longer has this message's files. Attach them again."));
    }
    const attachments = files.length ? await Promise.all(files.map(encodeFile)) : undefined;
    const { relation, view } = item;
    await this.deliver(item, { message, idempotencyKey, context, attachments, view, ...relation });
  }

  private change({ message }: Outgoing, fields: Partial<Outgoing>): void {
    this.items.value = this.items.value.map((item) =>
      item.message === message ? { ...item, ...fields } : item,
    );
  }
}
