import type { Tool } from "../types";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { Scroller } from "../ui/Scroller";
import { msg, t } from "../words/words";

const MOST_LISTED = 3;
const WORDS = { running: msg("Running"), done: msg("Done"), failed: msg("Failed") };

/** An agent's tool calls. `live` is false once the reply has ended, whatever a call last said. */
export function Tools({ tools, live }: { tools: Tool[]; live: boolean }) {
  if (!tools.length) return null;
  const cards = (some: Tool[]) =>
    some.map((tool) => <ToolCard key={tool.id} tool={tool} live={live} />);
  if (tools.length <= MOST_LISTED) return <div class="tools">{cards(tools)}</div>;
  const summary = (
    <>
      <Icon name="terminal" />
      <strong class="grow">{t("{count} tool calls", { count: tools.length })}</strong>
    </>
  );
  return (
    <div class="tools">
      <Fold summary={summary}>{() => <div class="tools nested">{cards(tools)}</div>}</Fold>
      {live && cards(tools.filter(({ status }) => status === "running"))}
    </div>
  );
}

function ToolCard({ tool, live }: { tool: Tool; live: boolean }) {
  const running = tool.status === "running";
  const summary = (
    <>
      {running && live ? <span class="spinner" /> : <Icon name="terminal" />}
      <strong class="clip">{tool.label ?? tool.name}</strong>
      <code class="clip grow">{gist(tool.arguments)}</code>
      <span class={`tool-status ${tool.status}`}>
        {running && !live ? t("Not finished") : t(WORDS[tool.status])}
      </span>
    </>
  );
  if (!tool.arguments && !tool.result) return <div class="fold fold-head">{summary}</div>;
  return (
    <Fold summary={summary}>
      {() => (
        <>
          <Detail label={t("Input")} text={tool.arguments} />
          <Detail label={t("Result")} text={tool.result} />
          {tool.truncated && <p class="fold-note">{t("Only the beginning is shown.")}</p>}
        </>
      )}
    </Fold>
  );
}

function Detail({ label, text }: { label: string; text: string | null }) {
  if (!text) return null;
  return (
    <Scroller class="tool-detail" label={label}>
      <small>{label}</small>
      <pre dir="ltr">{text}</pre>
    </Scroller>
  );
}

/** The first text among the arguments, which is mostly the command, path or query. */
function gist(json: string | null): string {
  try {
    const values: unknown[] = Object.values(JSON.parse(json ?? "{}"));
    return values.find((value) => typeof value === "string")?.slice(0, 200) ?? "";
  } catch {
    return "";
  }
}
