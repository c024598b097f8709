import { useLayoutEffect, useRef } from "preact/hooks";
import { loadTypesetter } from "../parts";
import { onDemand } from "../ui/lazy";

const useTypesetter = onDemand(loadTypesetter);

/** Maths. Its source stands in until the typesetter has come, and if that cannot read it. */
export function Formula(props: { tex: string; source: string; display: boolean }) {
  const { tex, source, display } = props;
  const typesetter = useTypesetter(true);
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!holder.current) return;
    holder.current.textContent = source;
    try {
      typesetter?.typeset(tex, display, holder.current);
    } catch {
      holder.current.textContent = source;
    }
  }, [typesetter, source]);
  return <span ref={holder} class={display ? "formula displayed scroller" : "formula"} dir="ltr" />;
}
