import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, IconButton, type IconName } from "./Icon";

export interface MenuItem {
  label: string;
  icon?: IconName;
  danger?: boolean;
  choose(): void;
}

const MARGIN = 8;

export function Menu(props: { label: string; icon?: IconName; items: MenuItem[] }) {
  const [open, setOpen] = useState(false);
  const anchor = useRef<HTMLSpanElement>(null);
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const menu = list.current;
    const button = anchor.current?.querySelector("button");
    if (!menu || !button) return;
    button.popoverTargetElement = menu;
    if (!open) return;
    const place = () => {
      const { top, bottom, right } = button.getBoundingClientRect();
      const fitsBelow = bottom + menu.offsetHeight + MARGIN < innerHeight;
      menu.style.top = `${fitsBelow ? bottom + 4 : top - menu.offsetHeight - 4}px`;
      menu.style.left = `${Math.max(MARGIN, right - menu.offsetWidth)}px`;
    };
    place();
    menu.querySelector("button")?.focus();
    addEventListener("resize", place);
    return () => removeEventListener("resize", place);
  }, [open]);

  const move = (event: KeyboardEvent) => {
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[
      event.key
    ];
    if (event.key === "Tab") list.current?.hidePopover();
    if (next === undefined) return;
    event.preventDefault();
    buttons.at(next)?.focus();
  };

  // The browser does this by itself, except inside a shadow root.
  const giveFocusBack = () => {
    if (list.current?.matches(":focus-within")) anchor.current?.querySelector("button")?.focus();
  };

  return (
    <span class="menu-anchor" ref={anchor}>
      <IconButton
        icon={props.icon ?? "more"}
        label={props.label}
        aria-haspopup="menu"
        aria-expanded={open}
      />
      <div
        ref={list}
        class="menu"
        role="menu"
        popover="auto"
        aria-label={props.label}
        onToggle={(event) => setOpen(event.newState === "open")}
        onBeforeToggle={giveFocusBack}
        onKeyDown={move}
      >
        {open &&
          props.items.map(({ label, icon, danger, choose }) => (
            <button
              key={label}
              type="button"
              role="menuitem"
              class={danger ? "danger" : ""}
              onClick={() => {
                list.current?.hidePopover();
                choose();
              }}
            >
              {icon ? <Icon name={icon} /> : <span class="icon" />}
              {label}
            </button>
          ))}
      </div>
    </span>
  );
}
