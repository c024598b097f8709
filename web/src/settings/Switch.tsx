import type { ComponentChildren } from "preact";

interface Props {
  label: string;
  detail: ComponentChildren;
  on: boolean;
  onChange(on: boolean): void;
}

export function Switch({ label, detail, on, onChange }: Props) {
  return (
    <label class="switch">
      <span class="grow">
        <strong>{label}</strong>
        <small>{detail}</small>
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-label={label}
        aria-checked={on}
        checked={on}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </label>
  );
}
