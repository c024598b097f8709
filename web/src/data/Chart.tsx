import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Chart as Hint, TableData } from "../types";
import { humanize } from "../ui/format";
import { formatter, numberIn } from "./cells";
import { ticks } from "./ticks";

const HEIGHT = 190;
const EDGE = { top: 10, right: 8, bottom: 24, left: 44 };
const CHAR_PX = 6.4;
const LONGEST_LABEL = 14;
const WIDEST_BAR = 44;
const COLOURS = 6;
const compact = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** Bars or lines in plain SVG. The table beside it has the same data for those who cannot see it. */
export function Chart({ table, hint }: { table: TableData; hint: Hint }) {
  const frame = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  const [hovered, setHovered] = useState<number | null>(null);
  useLayoutEffect(() => {
    const svg = frame.current?.querySelector("svg");
    const resized = new ResizeObserver(() => setWidth(svg?.clientWidth ?? 0));
    if (svg) resized.observe(svg);
    return () => resized.disconnect();
  }, []);
  const { labels, series, scale } = useMemo(() => plot(table, hint), [table, hint]);

  const [low = 0, high = 1] = [scale[0], scale.at(-1)];
  const band = Math.max(width - EDGE.left - EDGE.right, 1) / labels.length;
  const x = (index: number) => EDGE.left + band * (index + 0.5);
  const y = (value: number) =>
    EDGE.top + ((high - value) / (high - low)) * (HEIGHT - EDGE.top - EDGE.bottom);
  const bar = Math.min((band * 0.72) / series.length, WIDEST_BAR);
  const longest = labels.reduce((most, { length }) => Math.max(most, length), 1);
  // A few categories each keep a label, cut to fit. A long series labels every so many.
  const needed = labels.length <= 8 ? Math.min(longest, 5) : Math.min(longest, LONGEST_LABEL);
  const every = Math.ceil((needed * CHAR_PX + 10) / band);
  const room = Math.floor((band * every - 4) / CHAR_PX);

  const shape = (values: (number | null)[], order: number) =>
    values.map((value, index) => {
      if (value === null) return "";
      if (hint.kind === "line") {
        return `${values[index - 1] == null ? "M" : "L"}${x(index)} ${y(value)}h0`;
      }
      const left = x(index) + bar * (order - series.length / 2);
      return `M${left} ${y(0)}V${y(value)}h${bar * 0.92}V${y(0)}z`;
    });
  const hover = (event: PointerEvent) => {
    const { left } = (event.currentTarget as Element).getBoundingClientRect();
    const index = Math.floor((event.clientX - left - EDGE.left) / band);
    setHovered(index in labels ? index : null);
  };
  const names = series.map(({ name }) => name).join(", ");

  return (
    <figure class={`chart ${hint.kind}`} ref={frame} dir="ltr">
      <figcaption>
        {series.map(({ name, colour, show }) => (
          <span key={name} class={`key ${colour}`}>
            {name}
            {hovered !== null && <strong>{show(hovered)}</strong>}
          </span>
        ))}
        {hovered !== null && <bdi class="clip">{labels[hovered]}</bdi>}
      </figcaption>
      <svg
        height={HEIGHT}
        role="img"
        aria-label={`${humanize(hint.kind)} chart of ${names} by ${humanize(hint.x)}`}
        onPointerMove={hover}
        onPointerDown={hover}
        onPointerLeave={() => setHovered(null)}
      >
        {width > 0 && (
          <>
            {scale.map((value) => (
              <g key={value}>
                <path class="rule" d={`M${EDGE.left} ${y(value)}H${width - EDGE.right}`} />
                <text class="value" x={EDGE.left - 8} y={y(value) + 4}>
                  {compact.format(value)}
                </text>
              </g>
            ))}
            {hovered !== null && (
              <rect x={x(hovered) - band / 2} y={y(high)} width={band} height={y(low) - y(high)} />
            )}
            {series.map(({ name, colour, values }, order) => (
              <path key={name} class={`series ${colour}`} d={shape(values, order).join("")} />
            ))}
            {labels.map((label, index) => {
              const text = label.length > room ? `${label.slice(0, room - 1)}…` : label;
              const fits = x(index) + (text.length * CHAR_PX) / 2 <= width;
              if (index % every || !fits) return null;
              return (
                <text key={index} x={x(index)} y={HEIGHT - 6}>
                  {text}
                </text>
              );
            })}
          </>
        )}
      </svg>
    </figure>
  );
}

function plot(table: TableData, hint: Hint) {
  const { columns, rows } = table;
  const labels = rows.map((row) => String(row[columns.indexOf(hint.x)] ?? ""));
  const series = hint.y.map((name, order) => {
    const column = columns.indexOf(name);
    const format = formatter(table, column);
    return {
      name: humanize(name),
      colour: `colour-${order % COLOURS}`,
      values: rows.map((row) => numberIn(row[column])),
      show: (index: number) => format(rows[index]?.[column]),
    };
  });
  const scale = ticks(series.flatMap(({ values }) => values.filter((value) => value !== null)));
  return { labels, series, scale };
}
