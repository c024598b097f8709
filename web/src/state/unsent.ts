// Drafts and unsent messages outlive a reload. Each tab has its own entry for a conversation.
import { effect, type ReadonlySignal } from "@preact/signals";
import type { Choice } from "../surfaces/surface";
import type { Context } from "../types";
import type { Draft } from "./draft";
import { newKey } from "./keys";
import type { Outbox, Outgoing } from "./outbox";
import { Shelf } from "./shelf";

interface Unsent {
  text: string;
  context: Context | null;
  outbox: Outgoing[];
  choice?: Choice;
  savedAt?: number;
}

interface Holder {
  id: ReadonlySignal<string | null>;
  draft: Draft;
  outbox: Outbox;
}

const tabShelf = new Shelf("frontdesk", "sessionStorage");
const TAB = tabShelf.get<string>("tab") ?? newKey();
tabShelf.set("tab", TAB);

const ownName = (id: string | null) => `unsent:${id ?? ""}\n${TAB}`;

function namesFor(shelf: Shelf, id: string | null): string[] {
  const start = `unsent:${id ?? ""}`;
  return shelf.names(start).filter((name) => name.split("\n")[0] === start);
}

export function forgetUnsent(shelf: Shelf, id: string): void {
  for (const name of namesFor(shelf, id)) shelf.set(name, null);
}

/**
 * Fills `holder` from this tab's entry, else from the newest of another tab, which may have been
 * closed. That entry is taken over at the first change; a tab that is still open puts it back.
 */
export function keepUnsent(shelf: Shelf, holder: Holder, until: AbortSignal): void {
  const { id, draft, outbox } = holder;
  let name = restore(shelf, holder);
  const borrowed = JSON.stringify(shelf.get(name));
  let untouched = JSON.stringify(contentOf(holder));
  const save = () => {
    const unsent = contentOf(holder);
    if (JSON.stringify(unsent) === untouched) return;
    untouched = "";
    // Another tab's entry may have grown since it was read here.
    const taken = name.endsWith(TAB) || JSON.stringify(shelf.get(name)) === borrowed;
    if (name !== ownName(id.value) && taken) shelf.set(name, null);
    name = ownName(id.value);
    const worthKeeping = unsent.text || draft.context.value || outbox.items.value.length;
    shelf.set(name, worthKeeping ? { ...unsent, savedAt: Date.now() } : null);
  };
  const putBack = () => {
    if (name === ownName(id.value)) untouched = "";
    if (!shelf.get(name)) save();
  };
  effect(save);
  shelf.watch("unsent:", putBack, until);
}

function contentOf({ draft, outbox }: Holder): Unsent {
  return {
    text: draft.text.value,
    context: draft.context.value,
    choice: draft.choice.value,
    outbox: outbox.items.value,
  };
}

/** Gives the name of the entry that was used. */
function restore(shelf: Shelf, { id, draft, outbox }: Holder): string {
  const own = ownName(id.value);
  const names = namesFor(shelf, id.value);
  const savedAt = (name: string) => shelf.get<Unsent>(name)?.savedAt ?? 0;
  const newest = names.toSorted((a, b) => savedAt(b) - savedAt(a))[0];
  const name = names.includes(own) ? own : (newest ?? own);
  const stored = shelf.get<Unsent>(name);
  if (stored) {
    draft.text.value = stored.text;
    draft.context.value = stored.context;
    draft.choice.value = stored.choice ?? {};
    outbox.resume(stored.outbox);
  }
  return name;
}
