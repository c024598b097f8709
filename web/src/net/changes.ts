import { signal } from "@preact/signals";
import { backoff } from "./backoff";
import type { Client } from "./client";

export type Topic = `${"sessions" | "conversations" | "approvals" | "questions" | "team"}.changed`;
/** Gets the ids that changed, or null when anything may have. */
type Listener = (ids: Set<string> | null) => void;

const SIGNED_OUT = 4401;
const USER_CHANGED = 4409;
const GATHER_MS = 150;
const POLL_MS = 10_000;

/** Says when to fetch again: from the socket, or by the clock while there is no socket. */
export class Changes {
  /** Known only while there is a socket. */
  readonly gatewayAway = signal(false);
  private readonly listeners = new Set<{ topic: Topic; listener: Listener }>();
  private readonly gathered = new Map<string, Set<string>>();
  private readonly poll = setInterval(() => this.catchUpIfBlind(), POLL_MS);
  private readonly closed = new AbortController();
  private socket?: WebSocket;
  private live = false;

  constructor(private readonly client: Client) {
    document.addEventListener("visibilitychange", () => this.catchUpIfBlind(), {
      signal: this.closed.signal,
    });
    void this.stayConnected();
  }

  on(topic: Topic, listener: Listener): () => void {
    const entry = { topic, listener };
    this.listeners.add(entry);
    return () => this.listeners.delete(entry);
  }

  close(): void {
    this.closed.abort();
    clearInterval(this.poll);
    this.socket?.close();
  }

  private async stayConnected(): Promise<void> {
    for (let failures = 0; !this.closed.signal.aborted; failures++) {
      const code = await this.listen().catch(() => null);
      if (this.live) failures = 0;
      this.live = false;
      this.gatewayAway.value = false;
      // HTTP has the last word on that, and renews a token that has only expired.
      if (code === SIGNED_OUT || code === USER_CHANGED) {
        await this.client.get("api/me").catch(() => null);
      }
      await backoff(failures, 60_000);
    }
  }

  /** Resolves with the close code. */
  private async listen(): Promise<number> {
    const token = await this.client.bearer.get();
    this.closed.signal.throwIfAborted();
    const socket = new WebSocket(new URL("ws", this.client.base).href.replace(/^http/, "ws"));
    this.socket = socket;
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      if (frame.event === "connect.challenge") {
        const auth = token ? { token } : undefined;
        const expectedUser = this.client.actsFor?.user;
        const params = {
          minProtocol: 4,
          maxProtocol: 4,
          caps: ["changes-only"],
          auth,
          expectedUser,
        };
        socket.send(JSON.stringify({ type: "req", id: "1", method: "connect", params }));
      } else if (frame.type === "res" && frame.ok) {
        this.live = true;
        this.catchUp();
      } else if (frame.event === "gateway.changed") {
        this.gatewayAway.value = !frame.payload.reachable;
      } else if (frame.type === "event") {
        this.gather(frame.event, frame.payload?.sessionKey ?? frame.payload?.conversationId ?? "");
      }
    };
    return new Promise((resolve) => {
      socket.onclose = ({ code }) => resolve(code);
    });
  }

  private gather(topic: string, id: string): void {
    if (this.gathered.get(topic)?.add(id)) return;
    const ids = new Set([id]);
    this.gathered.set(topic, ids);
    setTimeout(() => {
      this.gathered.delete(topic);
      for (const entry of this.listeners) {
        if (entry.topic === topic) entry.listener(ids.has("") ? null : ids);
      }
    }, GATHER_MS);
  }

  private catchUp(): void {
    for (const { listener } of this.listeners) listener(null);
  }

  private catchUpIfBlind(): void {
    if (!this.live && !document.hidden) this.catchUp();
  }
}
