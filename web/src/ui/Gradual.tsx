import type { ComponentChild } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

const REDRAWN_PER_FRAME = 100;

interface Props<Item> {
  items: Item[];
  /** An item has changed if this text has. */
  sourceOf(item: Item): string;
  /** Whatever else `draw` depends on. When it changes, every item is drawn again. */
  version: unknown;
  draw(item: Item, index: number): ComponentChild;
}

/**
 * A list whose new items are drawn at once, and whose changed ones over several frames if they are
 * many. The last come first, since that is where the reader of a growing list is.
 */
export function Gradual<Item>({ items, sourceOf, version, draw }: Props<Item>) {
  const drawn = useRef<{ source?: string; version: unknown; node: ComponentChild }[]>([]);
  const [, setFrame] = useState(0);
  const sources = useMemo(() => items.map(sourceOf), [items]);
  const isStale = (index: number) => {
    const last = drawn.current[index];
    return last && (last.source !== sources[index] || last.version !== version);
  };
  const stale = [...items.keys()].filter(isStale);
  const due = new Set(stale.slice(-REDRAWN_PER_FRAME));
  drawn.current = items.map((item, index) => {
    const last = drawn.current[index];
    if (last && !due.has(index)) return last;
    return { source: sources[index], version, node: draw(item, index) };
  });
  useEffect(() => {
    if (stale.length > due.size) setFrame((frame) => frame + 1);
  });
  // Preact passes over a node that it has drawn before.
  return <>{drawn.current.map(({ node }) => node)}</>;
}
