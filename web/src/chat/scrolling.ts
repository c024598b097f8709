import { useLayoutEffect, useRef, useState } from "preact/hooks";

const AT_BOTTOM_PX = 4;
const FAR_PX = 240;

/**
 * Keeps a scrolling box at its bottom until the reader scrolls up, and keeps the reader's place
 * when older content arrives above. `first` names the topmost item.
 */
export function useFollowing(first: string | undefined) {
  const box = useRef<HTMLDivElement>(null);
  const state = useRef({ following: true, top: 0 }).current;
  const [far, setFar] = useState(false);

  const toBottom = () => {
    state.following = true;
    if (!box.current) return;
    box.current.scrollTop = box.current.scrollHeight;
    state.top = box.current.scrollTop;
  };

  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    const measure = () => {
      const { scrollTop, scrollHeight, clientHeight } = element;
      const below = scrollHeight - scrollTop - clientHeight;
      if (below <= AT_BOTTOM_PX) state.following = true;
      else if (scrollTop < state.top) state.following = false;
      state.top = scrollTop;
      setFar(!state.following && below > FAR_PX);
    };
    const resized = new ResizeObserver(() => {
      // The reader may have scrolled in this very frame, before the event for it.
      measure();
      if (state.following) toBottom();
    });
    // A card that the reader opens must stay where they clicked it.
    const holdStill = ({ target }: Event) => {
      if ((target as Element).closest("summary")) state.following = false;
    };
    resized.observe(element);
    resized.observe(element.firstElementChild);
    element.addEventListener("scroll", measure, { passive: true });
    element.addEventListener("click", holdStill);
    return () => resized.disconnect();
  }, []);

  // Read while rendering, when the page still shows the old list. Safari has no scroll anchoring.
  const drawnFirst = useRef(first);
  const anchor = drawnFirst.current === first ? null : box.current?.querySelector(".message");
  const anchorTop = anchor?.getBoundingClientRect().top ?? 0;
  useLayoutEffect(() => {
    drawnFirst.current = first;
    if (state.following) return toBottom();
    if (!box.current || !anchor?.isConnected) return;
    const moved = anchor.getBoundingClientRect().top - anchorTop;
    box.current.scrollTop += moved;
  }, [first]);

  return { box, far, toBottom };
}
