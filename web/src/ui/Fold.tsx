import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  startOpen?: boolean;
  /** Called only while the card is open, so that folded content costs nothing. */
  children(): ComponentChildren;
}

export function Fold({ summary, startOpen = false, children }: Props) {
  const [open, setOpen] = useState(startOpen);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="fold-head">
        {summary}
        <Icon name="chevron" />
      </summary>
      {open && children()}
    </details>
  );
}
