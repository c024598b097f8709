import type { Context } from "../types";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { msg, t } from "../words/words";

export const CONTEXT_LABELS: [keyof Context, string][] = [
  ["appName", msg("App")],
  ["repoPath", msg("Repository")],
  ["directoryPath", msg("Directory")],
  ["extraInstructions", msg("Extra instructions")],
];

export function SentContext({ context }: { context: Context }) {
  const given = CONTEXT_LABELS.filter(([field]) => context[field]);
  if (!given.length) return null;
  const summary = (
    <>
      <Icon name="folder" />
      <span class="clip grow">{t("Sent with context")}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {() => (
        <dl class="facts">
          {given.map(([field, label]) => (
            <div key={field}>
              <dt>{t(label)}</dt>
              <dd dir="auto">{context[field]}</dd>
            </div>
          ))}
        </dl>
      )}
    </Fold>
  );
}
