import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Chart as Hint, TableData } from "../types";
import { humanize } from "../ui/format";
import { language, t } from "../words/words";
import { axisLabels, fitted, seriesOf, widthOf } from "./plot";
import { ticks } from "./ticks";

const PLOT_HEIGHT = 156;
const EDGE = { top: 10, right: 8, bottom: 24 };
const NARROWEST_AXIS_PX = 48;
const LONGEST_LABEL_PX = 120;
const LINE_PX = 15;
const WIDEST_BAR = 44;

/** Bars or lines in plain SVG. The table beside it has the same data for those who cannot see it. */
export function Chart({ table, hint }: { table: TableData; hint: Hint }) {
  const frame = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  const [hovered, setHovered] = useState<number | null>(null);
  useLayoutEffect(() => {
    const measure = () => setWidth(frame.current?.querySelector("svg")?.clientWidth ?? 0);
    // In the next frame, since the height follows the width and observers must not set each other off.
    const resized = new ResizeObserver(() => requestAnimationFrame(measure));
    measure();
    if (frame.current) resized.observe(frame.current);
    return () => resized.disconnect();
  }, []);
  const { cells, labels, dated, longest, series, scale, compact, axis } = useMemo(
    () => plot(table, hint),
    [table, hint, language.value],
  );

  const low = scale[0] ?? 0;
  const high = scale.at(-1) ?? 1;
  const band = Math.max(width - axis - EDGE.right, 1) / labels.length;
  const x = (index: number) => axis + band * (index + 0.5);
  const y = (value: number) => EDGE.top + ((high - value) / (high - low)) * PLOT_HEIGHT;
  // Dates can be labelled every so many. Names cannot be guessed, so they slant to make room.
  const slanted = !dated && longest + 8 > band;
  const every = Math.ceil((slanted ? LINE_PX : longest + 8) / band);
  const height = EDGE.top + PLOT_HEIGHT + EDGE.bottom + (slanted ? longest * Math.SQRT1_2 : 0);

  const paths = useMemo(() => {
    const bar = Math.min((band * 0.72) / series.length, WIDEST_BAR);
    return series.map(({ values }, order) => {
      const steps = values.map((value, index) => {
        if (value === null) return "";
        if (hint.kind === "line") {
          return `${values[index - 1] == null ? "M" : "L"}${x(index)} ${y(value)}h0`;
        }
        const left = x(index) + bar * (order - series.length / 2);
        return `M${left} ${y(0)}V${y(value)}h${bar * 0.92}V${y(0)}z`;
      });
      return steps.join("");
    });
  }, [series, width, axis]);

  const label = (index: number) => {
    const room = slanted ? Math.min(longest, x(index) * Math.SQRT2) : longest;
    const text = fitted(labels[index] ?? "", room);
    if (!slanted && x(index) + widthOf(text) / 2 > width) return null;
    const place = `translate(${x(index)} ${y(low) + (slanted ? 12 : 18)})`;
    return (
      <text
        key={index}
        class={slanted ? "label slanted" : "label"}
        transform={slanted ? `${place} rotate(-45)` : place}
      >
        {text}
      </text>
    );
  };
  const hover = (event: PointerEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const index = Math.floor((event.clientX - box.left - axis) / band);
    setHovered(index in labels ? index : null);
  };
  const about = { names: series.map(({ name }) => name).join(", "), axis: humanize(hint.x) };

  return (
    <figure class={`chart ${hint.kind}`} ref={frame} dir="ltr">
      <figcaption>
        {series.map(({ name, colour, column, format }) => (
          <span key={name} class={`key ${colour}`}>
            {name}
            {hovered !== null && <strong>{format(table.rows[hovered]?.[column])}</strong>}
          </span>
        ))}
        {hovered !== null && <bdi class="clip">{cells[hovered]}</bdi>}
      </figcaption>
      <svg
        height={height}
        role="img"
        aria-label={
          hint.kind === "line"
            ? t("Line chart of {names} by {axis}", about)
            : t("Bar chart of {names} by {axis}", about)
        }
        onPointerMove={hover}
        onPointerDown={hover}
        onPointerLeave={() => setHovered(null)}
      >
        {width > 0 && (
          <>
            {scale.map((value) => (
              <g key={value}>
                <path class="rule" d={`M${axis} ${y(value)}H${width - EDGE.right}`} />
                <text class="value" x={axis - 8} y={y(value) + 4}>
                  {compact.format(value)}
                </text>
              </g>
            ))}
            {hovered !== null && (
              <rect x={x(hovered) - band / 2} y={y(high)} width={band} height={PLOT_HEIGHT} />
            )}
            {series.map(({ name, colour }, order) => (
              <path key={name} class={`series ${colour}`} d={paths[order]} />
            ))}
            {Array.from({ length: Math.ceil(labels.length / every) }, (_, n) => label(n * every))}
          </>
        )}
      </svg>
    </figure>
  );
}

function plot(table: TableData, hint: Hint) {
  const column = table.columns.indexOf(hint.x);
  const cells = table.rows.map((row) => String(row[column] ?? "–"));
  const labels = axisLabels(cells);
  const widest = labels.reduce((most, label) => Math.max(most, widthOf(label)), 1);
  const series = seriesOf(table, hint);
  const compact = new Intl.NumberFormat(language.value.locale, {
    style: series.every(({ percent }) => percent) ? "percent" : "decimal",
    notation: "compact",
    maximumSignificantDigits: 3,
  });
  const scale = ticks(series.flatMap(({ values }) => values.filter((value) => value !== null)));
  // German writes 150.000 where English has 150K, and a digit that is cut off changes the value.
  const axis = Math.max(
    NARROWEST_AXIS_PX,
    ...scale.map((value) => widthOf(compact.format(value)) + 14),
  );
  return {
    cells,
    labels,
    dated: labels !== cells || hint.kind === "line",
    longest: Math.min(widest, LONGEST_LABEL_PX),
    series,
    scale,
    axis,
    compact,
  };
}
