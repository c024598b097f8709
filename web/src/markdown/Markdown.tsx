// Tokens become Preact nodes directly. No HTML is ever parsed, so a model's text cannot run or fetch.

import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChild, h } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import type { Figure } from "../types";
import { Gradual } from "../ui/Gradual";
import { Icon } from "../ui/Icon";
import { safeHref } from "../ui/links";
import { Scroller } from "../ui/Scroller";
import { directionOf } from "../words/direction";
import { t } from "../words/words";
import { BlockSplitter } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import type { MathToken } from "./dialect";
import { Formula } from "./Formula";
import { type Cited, cutAtFigures, tagged, untagged } from "./figures";

/** Draws a run of plain text. */
type Writer = (text: string) => ComponentChild;

const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };
// The parser resolves numeric references itself. These are the named ones that models write.
const ENTITIES = new Map(
  Object.entries({
    ...{ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0", copy: "©", reg: "®" },
    ...{ mdash: "—", ndash: "–", hellip: "…", times: "×", rarr: "→", euro: "€", pound: "£" },
  }),
);
const decode = (text: string) => text.replace(/&(\w+);/g, (all, name) => ENTITIES.get(name) ?? all);

const rawOf = ({ raw }: Token) => raw;

interface Props {
  text: string;
  streaming: boolean;
  figures: Figure[];
  /** Draws one of `figures`. */
  cite(cited: Cited): ComponentChild;
}

export function Markdown({ text, streaming, figures: given, cite }: Props) {
  // A reply's figures come with its end, and again with history.
  const figures = useMemo(() => given, [JSON.stringify(given)]);
  const splitter = useMemo(() => new BlockSplitter(), []);
  const blocks = useMemo(
    () => splitter.split(tagged(text, figures), streaming).filter(({ type }) => type !== "space"),
    [splitter, text, streaming, figures],
  );
  // A new writer draws every block again. At the end that is due: a late line can change an early one.
  const write = useCallback<Writer>(
    (run) =>
      cutAtFigures(run, figures).map((part) => (typeof part === "string" ? part : cite(part))),
    [figures, streaming],
  );
  return (
    <div class="markdown">
      <Gradual
        items={blocks}
        sourceOf={rawOf}
        version={write}
        draw={(token) => <Block token={token} write={write} />}
      />
    </div>
  );
}

function Block({ token, write }: { token: Token; write: Writer }) {
  return <>{node(token, write)}</>;
}

function nodes(tokens: Token[], write: Writer): ComponentChild[] {
  return tokens.map((token) => node(token, write));
}

function node(anyToken: Token, write: Writer): ComponentChild {
  const token = anyToken as MarkedToken | MathToken;
  switch (token.type) {
    case "text":
      if (token.tokens) return nodes(token.tokens, write);
      return write(decode(token.text));
    case "paragraph":
      return <p dir={directionOf(token.raw)}>{nodes(token.tokens, write)}</p>;
    case "heading": {
      // The page's own title is the only first-level heading.
      const tag = `h${Math.min(token.depth + 1, 6)}`;
      return h(tag, { dir: directionOf(token.raw) }, nodes(token.tokens, write));
    }
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, nodes(token.tokens, write));
    case "blockquote":
      return <blockquote dir={directionOf(token.raw)}>{nodes(token.tokens, write)}</blockquote>;
    case "list": {
      const numbers = numbering(token.items);
      const draw = (item: Tokens.ListItem, index: number) =>
        h("li", { value: numbers[index] }, nodes(item.tokens, write));
      const items = <Gradual items={token.items} sourceOf={rawOf} version={write} draw={draw} />;
      const start = token.start === "" ? undefined : token.start;
      return h(token.ordered ? "ol" : "ul", { dir: directionOf(token.raw), start }, items);
    }
    case "checkbox": {
      const label = token.checked ? t("Done") : t("Not done");
      return <input type="checkbox" checked={token.checked} disabled aria-label={label} />;
    }
    case "table":
      return table(token, write);
    case "code":
      return (
        <CodeBlock
          code={untagged(token.text)}
          language={untagged(token.lang?.split(/\s/)[0] ?? "")}
        />
      );
    case "codespan":
      return <code>{write(token.text)}</code>;
    case "math":
      return (
        <Formula tex={untagged(token.tex)} source={untagged(token.raw)} display={token.display} />
      );
    case "link":
      return link(token.autolink ? token.href : decode(token.href), nodes(token.tokens, untagged));
    case "image":
      return (
        <span class="image-placeholder" title={t("Images in replies are not loaded")}>
          <Icon name="image" />
          {link(token.href, untagged(token.text) || t("Image"))}
        </span>
      );
    case "html":
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />;
      return token.block ? (
        <p class="verbatim">{write(token.text.trimEnd())}</p>
      ) : (
        write(token.text)
      );
    case "br":
    case "hr":
      return h(token.type, null);
    case "escape":
      return token.text;
    default:
      return null;
  }
}

function link(target: string, label: ComponentChild): ComponentChild {
  const href = safeHref(untagged(target));
  return href ? h("a", { href, title: href, ...NEW_TAB }, label) : label;
}

function table({ header, rows, raw }: Tokens.Table, write: Writer): ComponentChild {
  const row = (tag: string, cells: Tokens.TableCell[]) =>
    h(
      "tr",
      null,
      cells.map((cell) => h(tag, { "data-align": cell.align }, nodes(cell.tokens, write))),
    );
  return (
    <Scroller class="table-frame" label={t("Table")}>
      <table dir={directionOf(raw)}>
        <thead>{row("th", header)}</thead>
        <tbody>
          <Gradual
            items={rows}
            sourceOf={(cells) => cells.map(({ text }) => text).join("|")}
            version={write}
            draw={(cells) => row("td", cells)}
          />
        </tbody>
      </table>
    </Scroller>
  );
}

/** The numbers as written, since "1, 2, 2, 4" is a ranking. All the same means: count them. */
function numbering(items: Tokens.ListItem[]): (string | undefined)[] {
  const written = items.map(({ raw }) => /^\s*(\d+)/.exec(raw)?.[1]);
  return new Set(written).size > 1 ? written : [];
}
