export type Token = string | (() => string | Promise<string>);

/** A host's token. A function is asked once, and again whenever the server refuses what it gave. */
export class Bearer {
  private issued?: Promise<string>;

  constructor(readonly token?: Token) {}

  async get(): Promise<string | undefined> {
    if (typeof this.token !== "function") return this.token;
    this.issued ??= Promise.resolve(this.token());
    return this.issued.catch((error) => {
      this.issued = undefined;
      throw error;
    });
  }

  /** False if there is no other token to be had. */
  refresh(): boolean {
    this.issued = undefined;
    return typeof this.token === "function";
  }
}
