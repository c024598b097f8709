import { signal } from "@preact/signals";
import { type Client, explain, path } from "../net/client";
import { follow } from "../net/follow";
import type { ReplyRoutes } from "../surfaces/surface";
import type { Message } from "../types";
import { applyEvent, newMessage, type Reply } from "./messages";

// Drawing costs more as a reply grows, so a long one is drawn less often.
const redrawMs = (reply: Reply) => Math.min(30 + reply.content.length / 1000, 250);

export const routesOf = (runId: string): ReplyRoutes => ({
  events: path`api/runs/${runId}/events`,
  stop: path`api/runs/${runId}/stop`,
});

/** The reply that is being written now. Only its own view reads `reply`. */
export class LiveRun {
  readonly reply;
  readonly connected = signal(true);
  readonly stopping = signal(false);
  private readonly left = new AbortController();

  /** `placeholder` stands for the reply in the list of messages while it streams. */
  constructor(
    private readonly client: Client,
    private readonly routes: ReplyRoutes,
    readonly placeholder: Message,
  ) {
    this.reply = signal<Reply>(placeholder);
  }

  /** Resolves with the finished reply, or with null after `leave`. */
  async follow(): Promise<Message | null> {
    const { id, runId, createdAt } = this.placeholder;
    let reply: Reply = newMessage({ id, createdAt, runId, role: "assistant" });
    let redraw: ReturnType<typeof setTimeout> | undefined;
    const draw = () => {
      redraw = undefined;
      this.reply.value = reply;
    };
    try {
      await follow(this.client, this.routes.events, this.left.signal, {
        connection: (up) => {
          this.connected.value = up;
        },
        event: (event) => {
          const first = event.type === "delta" && !reply.content;
          reply = applyEvent(reply, event);
          if (first) queueMicrotask(draw);
          else if (event.type !== "start") redraw ??= setTimeout(draw, redrawMs(reply));
        },
      });
    } catch (error) {
      reply = applyEvent(reply, { type: "error", code: "INTERRUPTED", message: explain(error) });
    }
    clearTimeout(redraw);
    return this.left.signal.aborted ? null : reply;
  }

  /** Asks the server to stop. The reply shows as stopped only when its outcome says so. */
  async stop(): Promise<void> {
    this.stopping.value = true;
    try {
      await this.client.post(this.routes.stop);
    } catch (error) {
      this.stopping.value = false;
      throw error;
    }
  }

  leave(): void {
    this.left.abort();
  }
}
