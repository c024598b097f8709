import { useEffect, useRef } from "preact/hooks";
import type { Figure, SliceRead } from "../types";
import { safeHref } from "../ui/links";
import { Scroller } from "../ui/Scroller";
import { directionOf } from "../words/direction";

const NUMBER = /^\P{N}?\p{N}+(?:[.,'’\u00a0\u202f]\p{N}+)*/u;

/** The text that a read gave, or the passages that a search found. It is never Markdown. */
export function Passages({ read, marked }: { read: SliceRead; marked?: Figure }) {
  const { passages, label, text } = read;
  return (
    <Scroller class="passages" label={label}>
      {passages.map((passage, index) => {
        const href = safeHref(passage.href);
        return (
          <div key={index} class="passage">
            <strong dir={directionOf(passage.title)}>
              {href ? <a href={href}>{passage.title}</a> : passage.title}
            </strong>
            <Quoted text={passage.text} offset={marked?.passage === index ? marked.offset : null} />
          </div>
        );
      })}
      {text && !passages.length && (
        <div class="passage">
          <Quoted text={text} offset={marked?.offset ?? null} />
        </div>
      )}
    </Scroller>
  );
}

/** `offset` is the place of a number to mark, in code points. */
function Quoted({ text, offset }: { text: string; offset: number | null }) {
  const mark = useRef<HTMLElement>(null);
  useEffect(() => mark.current?.scrollIntoView({ block: "center" }), []);
  if (offset === null) return <p dir={directionOf(text)}>{text}</p>;
  const before = [...text].slice(0, offset).join("");
  const number = NUMBER.exec(text.slice(before.length))?.[0] ?? "";
  return (
    <p dir={directionOf(text)}>
      {before}
      <mark ref={mark}>{number}</mark>
      {text.slice(before.length + number.length)}
    </p>
  );
}
