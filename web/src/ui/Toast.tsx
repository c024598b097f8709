import { signal } from "@preact/signals";
import { explain } from "../net/client";
import { Icon } from "./Icon";

const SHOWN_MS = 5_000;
const current = signal<{ text: string; failed: boolean } | null>(null);
let timer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string, failed = false): void {
  current.value = { text, failed };
  clearTimeout(timer);
  timer = setTimeout(() => {
    current.value = null;
  }, SHOWN_MS);
}

/** Tells the user if something that they asked for fails. */
export function attempt(action: Promise<unknown>): void {
  action.catch((error) => toast(explain(error), true));
}

export function Toast() {
  const shown = current.value;
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class="toast">
          <Icon name={shown.failed ? "alert" : "check"} />
          {shown.text}
        </p>
      )}
    </div>
  );
}
