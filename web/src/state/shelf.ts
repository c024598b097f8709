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

  /** The names in use that begin with `start`. */
  names(start: string): string[] {
    try {
      return Object.keys(window[this.area])
        .filter((key) => key.startsWith(`${this.prefix}:${start}`))
        .map((key) => key.slice(this.prefix.length + 1));
    } catch {
      return [];
    }
  }

  /** Calls `listener` when another tab changes a name that begins with `start`. */
  watch(start: string, listener: () => void, signal: AbortSignal): void {
    const heard = ({ key }: StorageEvent) =>
      key?.startsWith(`${this.prefix}:${start}`) && listener();
    addEventListener("storage", heard, { signal });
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
