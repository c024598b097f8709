import { batch, signal } from "@preact/signals";
import { Bearer, type Token } from "../net/bearer";
import { Changes } from "../net/changes";
import { Client, type ExtraHeaders, explain, hasStatus } from "../net/client";
import { csrfHeader } from "../net/csrf";
import type { Me } from "../types";
import { coalesce } from "./coalesce";
import { Shelf } from "./shelf";

/** One signed-in person. Whatever they began goes on under their own client, or is refused. */
export interface User {
  /** Differs between any two people, and between teams. */
  key: string;
  me: Me;
  client: Client;
  changes: Changes;
}

const keyOf = ({ team, id }: Me) => `${encodeURIComponent(team)}/${encodeURIComponent(id)}`;

/** Follows who is signed in, which another tab can change at any time. */
export class Session {
  /** Undefined until the server has said, and null for nobody. */
  readonly user = signal<User | null | undefined>(undefined);
  readonly problem = signal<string | null>(null);
  readonly check = coalesce(() => this.identify());

  private bearer;
  private readonly shelf;
  private readonly closed = new AbortController();

  constructor(
    private readonly base: URL,
    token?: Token,
    private readonly extraHeaders?: ExtraHeaders,
  ) {
    const { signal } = this.closed;
    this.bearer = new Bearer(token);
    this.shelf = new Shelf().within(base.href);
    this.shelf.watch("user", this.check, signal);
    const checkIfShown = () => document.hidden || this.check();
    document.addEventListener("visibilitychange", checkIfShown, { signal });
    void this.check();
  }

  /** A new token keeps everything as it is, unless it is someone else's. */
  useToken(token?: Token): void {
    if (token === this.bearer.token) return;
    this.bearer = new Bearer(token);
    void this.check();
  }

  async signOut(): Promise<void> {
    await this.user.value?.client.post("api/sign-out");
    await this.check();
  }

  close(): void {
    this.closed.abort();
    this.user.value?.changes.close();
  }

  private async identify(): Promise<void> {
    const client = new Client(this.base, this.bearer, () => this.headers());
    try {
      const me = await client.get<Me>("api/me");
      if (client.bearer === this.bearer) this.become(me, client);
    } catch (error) {
      if (hasStatus(error, 401)) this.become(null, client);
      else this.problem.value = explain(error);
    }
  }

  private become(me: Me | null, client: Client): void {
    if (this.closed.signal.aborted) return;
    const before = this.user.value;
    batch(() => {
      this.problem.value = null;
      if (me && before?.key === keyOf(me)) {
        before.client.bearer = this.bearer;
        if (JSON.stringify(me) !== JSON.stringify(before.me)) this.user.value = { ...before, me };
        return;
      }
      before?.changes.close();
      this.user.value = me && this.welcome(me, client);
      // Other tabs share the cookie, but not a token.
      if (!this.bearer.token) this.shelf.set("user", me && keyOf(me));
    });
  }

  private welcome(me: Me, client: Client): User {
    const key = keyOf(me);
    client.actsFor = { user: key, onLost: this.check };
    const changes = new Changes(client);
    changes.on("team.changed", this.check);
    return { key, me, client, changes };
  }

  private headers(): Record<string, string> {
    const csrf = this.user.peek()?.me.csrf;
    return { ...(csrf && csrfHeader(csrf)), ...this.extraHeaders?.() };
  }
}
