import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { loadHighlighter } from "../parts";
import { CopyButton } from "../ui/CopyButton";
import { onDemand } from "../ui/lazy";
import { Scroller } from "../ui/Scroller";
import { t } from "../words/words";
import type { Piece } from "./highlight";

// Longer code stays plain: colouring it again for each delta would stall the page.
const LONGEST_HIGHLIGHTED = 12_000;
const useHighlighter = onDemand(loadHighlighter);

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const loaded = useHighlighter(language !== "");
  const content = useMemo(() => {
    if (!loaded || code.length > LONGEST_HIGHLIGHTED) return code;
    return loaded.highlight(code, language).map(draw);
  }, [loaded, code, language]);
  return (
    <div class="code" dir="ltr">
      <div class="code-bar">
        <span>{language || t("Code")}</span>
        <CopyButton text={code} label={t("Copy code")} />
      </div>
      <Scroller label={t("Code")}>
        <pre>
          <code>{content}</code>
        </pre>
      </Scroller>
    </div>
  );
}

function draw(piece: Piece): ComponentChild {
  if (piece.type !== "element") return piece.type === "text" ? piece.value : null;
  const classes = piece.properties.className as string[];
  return <span class={classes.join(" ")}>{piece.children.map(draw)}</span>;
}
