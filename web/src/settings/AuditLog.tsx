import type { AuditEntry, AuditPage } from "../types";
import { formatMoment, humanize } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Blank } from "../ui/Notice";
import { useClient } from "../ui/remote";
import { msg, t } from "../words/words";
import { Paged } from "./Paged";
import { Person } from "./Person";

const ACTIONS: Record<string, string> = {
  "slice.read": msg("Read data"),
  "slice.stuck": msg("Found a slice stuck"),
  "conversation.read": msg("Read a conversation"),
  "conversation.delete": msg("Deleted a conversation"),
  "summaries.read": msg("Read summaries"),
  "reviews.read": msg("Read reviews"),
  "settings.change": msg("Changed settings"),
  "tool.invoke": msg("Called a tool"),
  "approval.answer": msg("Answered an approval"),
  "question.answer": msg("Answered a question"),
  erase: msg("Erased data"),
};
const NAMES: Record<string, string> = {
  slicesOn: msg("Switched on"),
  slicesOff: msg("Switched off"),
};

export function AuditLog() {
  const client = useClient();
  const load = (cursor?: string) => client.get<AuditPage>("api/admin/audit", { cursor });
  return (
    <div class="stack">
      <Paged load={load} older={(page) => page.nextCursor} size={(page) => page.entries.length}>
        {({ entries }) => (
          <Grid
            label={t("Audit log")}
            rows={entries}
            empty={<Blank icon="shield" title={t("Nothing is recorded yet")} />}
            columns={{
              [msg("Time")]: ({ at }) => <time dateTime={at}>{formatMoment(at)}</time>,
              [msg("User")]: (entry) => <Person id={entry.userId} name={entry.userName} />,
              [msg("Action")]: ({ action }) => (
                <span title={action}>{t(ACTIONS[action] ?? action)}</span>
              ),
              [msg("Detail")]: detail,
            }}
          />
        )}
      </Paged>
    </div>
  );
}

function detail(entry: AuditEntry) {
  const given = Object.entries(entry.detail).filter(
    ([, value]) => !["", "{}"].includes(written(value)),
  );
  return (
    <>
      {given.map(([name, value]) => (
        <span key={name} class="detail">
          {t(NAMES[name] ?? humanize(name))} <code>{written(value)}</code>
        </span>
      ))}
      {entry.hidden && <span class="detail">{t("Its arguments are hidden from you.")}</span>}
    </>
  );
}

function written(value: unknown): string {
  if (Array.isArray(value)) return value.map(written).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
