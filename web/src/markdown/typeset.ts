// Loaded when the first formula is shown. Temml makes MathML elements, which browsers lay out.
import temml from "temml";
import css from "temml/dist/Temml-Local.css?raw";
import { addStyles } from "../ui/shadow";

// Without its font, which only restyles a few script letters.
const STYLES = css.replace(/@font-face\s*\{[^}]*\}/, "");
const LARGEST: [em: number, pt: number] = [20, 240];
const styled = new WeakSet<Node>();

/** Throws on a formula that it cannot read. */
export function typeset(tex: string, display: boolean, into: HTMLElement): void {
  const root = into.getRootNode();
  if ((root instanceof Document || root instanceof ShadowRoot) && !styled.has(root)) {
    styled.add(root);
    addStyles(root, STYLES);
  }
  temml.render(tex, into, { displayMode: display, throwOnError: true, maxSize: LARGEST });
}
