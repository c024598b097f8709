import { useMemo } from "preact/hooks";
import { CopyButton } from "../ui/CopyButton";
import { onDemand } from "../ui/lazy";
import { Scroller } from "../ui/Scroller";
import { t } from "../words/words";

// Longer code stays plain: colouring it again for each delta would stall the page.
const LONGEST_HIGHLIGHTED = 12_000;
const useHighlighter = onDemand(() => import("./highlight"));

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const loaded = useHighlighter(language !== "");
  const content = useMemo(
    () => (loaded && code.length <= LONGEST_HIGHLIGHTED ? loaded.highlight(code, language) : code),
    [loaded, code, language],
  );
  return (
    <div class="code" dir="ltr">
      <div class="code-bar">
        <span>{language || "text"}</span>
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
