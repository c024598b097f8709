/** JSON in the browser's storage. Where that is blocked or full, the page goes on without it. */
export class Shelf {
  constructor(
    private readonly prefix = "frontdesk",
    private readonly area: "localStorage" | "sessionStorage" = "localStorage",
  ) {}

  within(...names: string[]): Shelf {
    return new Shelf([this.prefix, ...names.map(encodeURIComponent)].join(":"), this.area);
  }

  get<T>(name: string): T | null {
    try {
      return JSON.parse(window[this.area].getItem(`${this.prefix}:${name}`) ?? "null");
    } catch {
      return null;
    }
  }

  /** Null removes. */
  set(name: string, value: unknown): void {
    try {
      const key = `${this.prefix}:${name}`;
      if (value == null) window[this.area].removeItem(key);
      else window[this.area].setItem(key, JSON.stringify(value));
    } catch {}
  }
}
