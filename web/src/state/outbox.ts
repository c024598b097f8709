import { signal } from "@preact/signals";
import { backoff } from "../net/backoff";
import { explain, isTransient } from "../net/client";
import type { Choice, Send } from "../surfaces/surface";
import type { Context, Message } from "../types";
import { describeFile, encodeFile, heldFiles } from "./files";
import { newMessage } from "./messages";

/** A message that the server has not acknowledged. Its `id` is its idempotency key. */
export interface Outgoing {
  message: Message;
  choice: Choice;
  retryOf?: string | null;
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
  retryOf?: string | null;
}

// crypto.randomUUID is missing on plain HTTP, where many internal tools live.
const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** Sends messages in order, each under one key until the server has answered for it. */
export class Outbox {
  readonly items = signal<Outgoing[]>([]);
  /** Settles once no request is on its way. */
  attempt: Promise<unknown> = Promise.resolve();
  private readonly files = new Map<string, File[]>();
  private draining = false;

  constructor(private readonly deliver: (item: Outgoing, send: Send) => Promise<void>) {}

  add({ text: content, files, context, choice, retryOf }: Written): void {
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
    this.resume([{ message, choice, retryOf }]);
  }

  resume(items: Outgoing[]): void {
    this.items.value = [...this.items.value, ...items];
    void this.drain();
  }

  retry(item: Outgoing): void {
    this.change(item, { refusal: undefined });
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
      throw new Error("The browser no longer has this message's files. Attach them again.");
    }
    const attachments = files.length ? await Promise.all(files.map(encodeFile)) : undefined;
    const { retryOf } = item;
    await this.deliver(item, { message, idempotencyKey, context, attachments, retryOf });
  }

  private change({ message }: Outgoing, fields: Partial<Outgoing>): void {
    this.items.value = this.items.value.map((item) =>
      item.message === message ? { ...item, ...fields } : item,
    );
  }
}
