// Tokens become Preact nodes directly. No HTML is ever parsed, so a model's text cannot run or fetch.
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import type { Source } from "../types";
import { Icon } from "../ui/Icon";
import { safeHref } from "../ui/links";
import { memo } from "../ui/memo";
import { Scroller } from "../ui/Scroller";
import { BlockSplitter } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import { type Figure, figureFinder } from "./figures";

type Finder = ReturnType<typeof figureFinder>;

const NO_FIGURES = figureFinder([]);
const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };
// The parser resolves numeric references itself. These are the named ones that models write.
const ENTITIES = new Map(
  Object.entries({
    ...{ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0", copy: "©", reg: "®" },
    ...{ mdash: "—", ndash: "–", hellip: "…", times: "×", rarr: "→", euro: "€", pound: "£" },
  }),
);
const decode = (text: string) => text.replace(/&(\w+);/g, (all, name) => ENTITIES.get(name) ?? all);

interface Props {
  text: string;
  streaming: boolean;
  sources: Source[];
}

export function Markdown({ text, streaming, sources }: Props) {
  const splitter = useMemo(() => new BlockSplitter(), []);
  const blocks = useMemo(() => splitter.split(text, streaming), [splitter, text, streaming]);
  const find = useMemo(() => (sources.length ? figureFinder(sources) : NO_FIGURES), [sources]);
  return (
    <div class="markdown">
      {blocks.map((token, index) => (
        <Block key={index} token={token} find={find} />
      ))}
    </div>
  );
}

const Block = memo(({ token, find }: { token: Token; find: Finder }) => <>{node(token, find)}</>);

function nodes(tokens: Token[], find: Finder): ComponentChild[] {
  return tokens.map((token) => node(token, find));
}

function node(anyToken: Token, find: Finder): ComponentChild {
  const token = anyToken as MarkedToken;
  switch (token.type) {
    case "text":
      if (token.tokens) return nodes(token.tokens, find);
      return find(decode(token.text)).map((part) => (typeof part === "string" ? part : cite(part)));
    case "paragraph":
      return <p dir="auto">{nodes(token.tokens, find)}</p>;
    case "heading": {
      // The page's own title is the only first-level heading.
      const tag = `h${Math.min(token.depth + 1, 6)}`;
      return h(tag, { dir: "auto" }, nodes(token.tokens, find));
    }
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, nodes(token.tokens, find));
    case "blockquote":
      return <blockquote dir="auto">{nodes(token.tokens, find)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => h("li", null, nodes(item.tokens, find)));
      const start = token.start === "" ? undefined : token.start;
      return h(token.ordered ? "ol" : "ul", { dir: "auto", start }, items);
    }
    case "checkbox": {
      const label = token.checked ? "Done" : "Not done";
      return <input type="checkbox" checked={token.checked} disabled aria-label={label} />;
    }
    case "table":
      return table(token, find);
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(
        token.autolink ? token.href : decode(token.href),
        nodes(token.tokens, NO_FIGURES),
      );
    case "image":
      return (
        <span class="image-placeholder" title="Images in replies are not loaded">
          <Icon name="image" />
          {link(token.href, token.text || "Image")}
        </span>
      );
    case "html":
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />;
      return token.block ? <p class="verbatim">{token.text.trimEnd()}</p> : token.text;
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
  const href = safeHref(target);
  return href ? h("a", { href, title: href, ...NEW_TAB }, label) : label;
}

function table({ header, rows }: Tokens.Table, find: Finder): ComponentChild {
  const row = (tag: string, cells: Tokens.TableCell[]) =>
    h(
      "tr",
      null,
      cells.map((cell) => h(tag, { "data-align": cell.align }, nodes(cell.tokens, find))),
    );
  return (
    <Scroller class="table-frame" label="Table">
      <table dir="auto">
        <thead>{row("th", header)}</thead>
        <tbody>{rows.map((cells) => row("td", cells))}</tbody>
      </table>
    </Scroller>
  );
}

/** The source chips offer the same link, so figures stay out of the tab order. */
function cite({ text, sources }: Figure): ComponentChild {
  const title = `From ${sources.map((source) => source.label).join(", ")}`;
  const href = safeHref(sources[0]?.href);
  return h(href ? "a" : "mark", { class: "figure", title, href, tabIndex: href ? -1 : null }, text);
}
