import type { ErrorReply } from "../types";
import { errorText } from "../words/errors";
import { fieldName, serverText } from "../words/server";
import { t } from "../words/words";
import { Bearer } from "./bearer";

export type ExtraHeaders = () => Record<string, string>;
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
    if (this.code) return ["STORE_UNAVAILABLE", "SIGN_IN_UNAVAILABLE"].includes(this.code);
    return this.status === 0 || this.status >= 500;
  }
}

export const isTransient = (error: unknown) => error instanceof ApiError && error.transient;
export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

export function explain(error: unknown): string {
  if (error instanceof ApiError && error.code) {
    return errorText({ code: error.code, message: error.message });
  }
  return error instanceof Error ? error.message : String(error);
}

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
  throw new ApiError(t("The server cannot be reached. Check your connection."));
}

function reasonOf(reply: Partial<ErrorReply> | null, status: number): string {
  if (typeof reply?.error === "string") {
    // Kitchen's plugin gives no code.
    if (!reply.code) return serverText(reply.error) ?? reply.error;
    const prefix = `${reply.field}: `;
    if (!reply.error.startsWith(prefix)) return reply.error;
    const problem = reply.error.slice(prefix.length);
    return problem.endsWith(".") ? problem : `${fieldName(reply.field ?? "")} ${problem}.`;
  }
  if (status === 403) return t("This site refused the request. Its CSRF token may be missing.");
  return t("The server answered with status {status}.", { status });
}

/** Frontdesk's HTTP API, wherever it is mounted. */
export class Client {
  /** The server refuses a call if the browser has since signed in as someone else. */
  actsFor?: { user: string; onLost(): void };

  constructor(
    readonly base: URL,
    public bearer = new Bearer(),
    private readonly extraHeaders: ExtraHeaders = () => ({}),
  ) {}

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

  /** With the name that the server gave it, if that is in ASCII. */
  async file(route: string): Promise<File> {
    const response = await this.request(route);
    const named = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition") ?? "");
    return new File([await response.blob().catch(offline)], named?.[1] ?? "download");
  }

  async request(route: string, init: RequestInit = {}): Promise<Response> {
    let response = await this.transmit(route, init).catch(offline);
    if (response.status === 401 && this.bearer.refresh()) {
      response = await this.transmit(route, init).catch(offline);
    }
    if (response.ok) return response;
    const reply: Partial<ErrorReply> | null = await response.json().catch(() => null);
    if (response.status === 401 || reply?.code === "USER_CHANGED") this.actsFor?.onLost();
    throw new ApiError(reasonOf(reply, response.status), response.status, reply?.code);
  }

  protected async transmit(route: string, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    for (const [name, value] of Object.entries(this.extraHeaders())) headers.set(name, value);
    if (this.actsFor) headers.set("X-Frontdesk-User", this.actsFor.user);
    const token = await this.bearer.get();
    if (token) headers.set("Authorization", `Bearer ${token}`);
    return fetch(new URL(route, this.base), { ...init, headers });
  }
}
