import { useEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";

const PAUSE_MS = 200;

/** Searches when the typing pauses. */
export function SearchBox(props: { label: string; initial?: string; onSearch(q: string): void }) {
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        dir="auto"
        aria-label={props.label}
        placeholder={props.label}
        defaultValue={props.initial}
        maxLength={200}
        onInput={({ currentTarget: { value } }) => {
          clearTimeout(timer.current);
          timer.current = setTimeout(() => props.onSearch(value.trim()), PAUSE_MS);
        }}
      />
    </label>
  );
}
