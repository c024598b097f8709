import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { Command } from "../types";
import { isEnter } from "../ui/keys";
import { useRemote } from "../ui/remote";
import { t } from "../words/words";

/** Offers the agent's commands while the composer holds the beginning of one. */
export function useCompletion(chat: Chat) {
  const { draft } = chat.thread.value;
  const text = draft.text.value;
  const agentId = chat.agentId.value;
  const typing = /^\/\S*$/.test(text);
  const { value: commands = [] } = useRemote(
    async () => (typing && (await chat.surface.commands?.(agentId))) || [],
    [typing, agentId],
  );
  const [picked, setPicked] = useState({ text, index: 0 });
  const [dismissed, setDismissed] = useState<string | null>(null);
  const id = useId();
  const list = useRef<HTMLDivElement>(null);

  const typed = text.toLowerCase();
  const matching = typing ? commands.filter(({ name }) => name.startsWith(typed)) : [];
  const offered = dismissed === text ? [] : matching.toSorted(byName);
  const index = picked.text === text ? picked.index : 0;
  const active = offered[index];
  useLayoutEffect(
    () => list.current?.children[index]?.scrollIntoView({ block: "nearest" }),
    [index],
  );

  useLayoutEffect(() => setDismissed((last) => (last === text ? last : null)), [text]);

  const take = ({ name, takesArguments }: Command) => {
    draft.text.value = takesArguments ? `${name} ` : name;
    setDismissed(draft.text.value);
  };
  /** True if the key was for the list. */
  const handle = (event: KeyboardEvent): boolean => {
    if (!active || event.isComposing) return false;
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
    const accepts = isEnter(event) || (event.key === "Tab" && !event.shiftKey);
    if (step !== undefined) setPicked({ text, index: (index + step) % offered.length });
    else if (event.key === "Escape") setDismissed(text);
    else if (accepts && active.name !== text) take(active);
    else return false;
    event.preventDefault();
    return true;
  };

  const view = active && (
    <div ref={list} id={id} class="commands" role="listbox" aria-label={t("Commands")} tabIndex={0}>
      {offered.map((command, at) => (
        // biome-ignore lint/a11y: the focus stays in the composer, which has the keys.
        <div
          key={command.name}
          id={`${id}-${at}`}
          class="clip"
          role="option"
          aria-selected={at === index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => take(command)}
        >
          <code>{command.name}</code> <small>{command.description}</small>
        </div>
      ))}
    </div>
  );
  const aria = active && { "aria-controls": id, "aria-activedescendant": `${id}-${index}` };
  return { view, aria, handle };
}

const byName = (a: Command, b: Command) => a.name.localeCompare(b.name);
