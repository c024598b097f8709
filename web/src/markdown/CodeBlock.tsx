import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { CopyButton } from "../ui/CopyButton";
import { Scroller } from "../ui/Scroller";

// Longer code stays plain: colouring it again for each delta would stall the page.
const LONGEST_HIGHLIGHTED = 12_000;
const highlighter = signal<typeof import("./highlight") | null>(null);

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const loaded = highlighter.value;
  useEffect(() => {
    if (!language || loaded) return;
    import("./highlight").then(
      (module) => {
        highlighter.value = module;
      },
      () => null,
    );
  }, [language, loaded]);
  const content = useMemo(
    () => (loaded && code.length <= LONGEST_HIGHLIGHTED ? loaded.highlight(code, language) : code),
    [loaded, code, language],
  );
  return (
    <div class="code" dir="ltr">
      <div class="code-bar">
        <span>{language || "text"}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <Scroller label="Code">
        <pre>
          <code>{content}</code>
        </pre>
      </Scroller>
    </div>
  );
}
