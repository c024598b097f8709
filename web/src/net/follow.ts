import type { RunEvent } from "../types";
import { backoff } from "./backoff";
import { ApiError, type Client } from "./client";
import { FrameParser } from "./sse";

// The server sends keep-alives, so this much silence means that the connection is dead.
const SILENCE_MS = 45_000;
const OUTCOMES = ["done", "stopped", "error"];

/**
 * Hands over each event of a run once, in order, resuming from its cursor after any break.
 * Returns after the outcome or when `signal` aborts. Throws when the server refuses.
 */
export async function follow(
  client: Client,
  route: string,
  signal: AbortSignal,
  on: { event(event: RunEvent): void; connection(up: boolean): void },
): Promise<void> {
  let cursor: string | undefined;
  for (let failures = 0; !signal.aborted; failures++) {
    const attempt = new AbortController();
    let watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
    try {
      const response = await client.request(route, {
        headers: cursor ? { "Last-Event-ID": cursor } : {},
        signal: AbortSignal.any([signal, attempt.signal]),
        cache: "no-store",
      });
      on.connection(true);
      const parser = new FrameParser();
      for await (const chunk of chunks(response)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
        for (const frame of parser.feed(chunk)) {
          const event: RunEvent = JSON.parse(frame.data);
          failures = 0;
          cursor = frame.id;
          on.event(event);
          if (OUTCOMES.includes(event.type)) return;
        }
      }
    } catch (error) {
      if (error instanceof ApiError && !error.transient && error.status !== 429) throw error;
    } finally {
      clearTimeout(watchdog);
      attempt.abort();
    }
    if (signal.aborted) return;
    on.connection(false);
    await backoff(failures);
  }
}

async function* chunks(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    yield value;
  }
}
