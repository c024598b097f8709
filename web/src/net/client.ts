import { signal } from "@preact/signals";
import type { ErrorReply } from "../types";

export type Token = string | (() => string | Promise<string>);
type Query = Record<string, string | number | boolean | null | undefined>;

/** A failed call. Without a `code`, Frontdesk never answered: the call may or may not have run. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly code?: ErrorReply["code"],
  ) {
    super(message);
  }

  get transient(): boolean {
    if (this.code) return this.code === "STORE_UNAVAILABLE";
    return this.status === 0 || this.status >= 500;
  }
}

export const isTransient = (error: unknown) => error instanceof ApiError && error.transient;
export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;
export const explain = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** A template tag for paths: it escapes each value. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(route: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${route}?${search}` : route;
}

const CALL_TIMEOUT_MS = 60_000;
const SLOWEST_UPLOAD_BYTES_PER_MS = 20;

function offline(): never {
  throw new ApiError("The server cannot be reached. Check your connection.");
}

/** Frontdesk's HTTP API, wherever it is mounted. */
export class Client {
  readonly signedOut = signal(false);
  private issued?: Promise<string>;

  constructor(
    readonly base: URL,
    private token?: Token,
  ) {}

  /** Goes on as the same user, with a newer token. */
  renew(token?: Token): void {
    this.token = token;
    this.issued = undefined;
    this.signedOut.value = false;
  }

  /** A function is asked once, and again whenever the server refuses what it gave. */
  async bearer(): Promise<string | undefined> {
    if (typeof this.token !== "function") return this.token;
    this.issued ??= Promise.resolve(this.token());
    return this.issued.catch((error) => {
      this.issued = undefined;
      throw error;
    });
  }

  get<T>(route: string, query: Query = {}): Promise<T> {
    return this.call("GET", withQuery(route, query));
  }

  post<T>(route: string, body: object = {}): Promise<T> {
    return this.call("POST", route, body);
  }

  async call<T>(method: string, route: string, json?: object): Promise<T> {
    const body = json && JSON.stringify(json);
    const uploadMs = Math.ceil((body?.length ?? 0) / SLOWEST_UPLOAD_BYTES_PER_MS);
    const response = await this.request(route, {
      method,
      body,
      headers: body ? { "Content-Type": "application/json" } : {},
      signal: AbortSignal.timeout(CALL_TIMEOUT_MS + uploadMs),
    });
    return response.json().catch(offline);
  }

  async blob(route: string): Promise<Blob> {
    return (await this.request(route)).blob().catch(offline);
  }

  async request(route: string, init: RequestInit = {}): Promise<Response> {
    let response = await this.transmit(route, init).catch(offline);
    if (response.status === 401 && typeof this.token === "function") {
      this.issued = undefined;
      response = await this.transmit(route, init).catch(offline);
    }
    if (response.ok) return response;
    if (response.status === 401) this.signedOut.value = true;
    const reply: Partial<ErrorReply> | null = await response.json().catch(() => null);
    const message = reply?.error ?? `The server answered with status ${response.status}.`;
    throw new ApiError(message, response.status, reply?.code);
  }

  protected async transmit(route: string, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    const token = await this.bearer();
    if (token) headers.set("Authorization", `Bearer ${token}`);
    return fetch(new URL(route, this.base), { ...init, headers });
  }
}
