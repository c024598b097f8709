import { DECISIONS, type Decision } from "../operator/Approvals";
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
  "reply.stop": msg("Stopped another client's reply"),
  erase: msg("Erased data"),
};
const FIELDS: Record<string, string> = {
  agentChat: msg("Agent chat"),
  agentId: msg("Agent"),
  arguments: msg("Arguments"),
  before: msg("Before"),
  command: msg("Command"),
  concierge: msg("Concierge"),
  conversationId: msg("Conversation"),
  conversations: msg("Conversations"),
  decision: msg("Decision"),
  id: "ID",
  mcp: "MCP",
  model: msg("Model"),
  operatorChat: msg("Operator chat"),
  owner: msg("Owner"),
  persona: msg("Persona"),
  runs: msg("Reply"),
  sessionKey: msg("Session"),
  slice: msg("Slice"),
  slicesOn: msg("Switched on"),
  slicesOff: msg("Switched off"),
  tool: msg("Tool"),
  userId: msg("User"),
  via: msg("Through"),
  what: msg("Opened"),
};
/** The values of `what`. */
const PARTS: Record<string, string> = {
  case: msg("Test case"),
  conversation: msg("Conversation"),
  export: msg("Export"),
  file: msg("File"),
  reply: msg("Reply"),
  summary: msg("Summary"),
  table: msg("Table"),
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
          {t(FIELDS[name] ?? humanize(name))} <code>{inWords(entry, name, value)}</code>
        </span>
      ))}
      {entry.hidden && <span class="detail">{t("Its arguments are hidden from you.")}</span>}
    </>
  );
}

function inWords({ ownerName }: AuditEntry, field: string, value: unknown): string {
  const text = written(value);
  if (value === null) return t("None");
  if (typeof value === "boolean") return value ? t("Switched on") : t("Switched off");
  if (field === "owner" && ownerName) return `${ownerName} (${text})`;
  if (field === "what") return t(PARTS[text] ?? text);
  if (field === "decision") return t(DECISIONS.get(text as Decision) ?? text);
  return text;
}

function written(value: unknown): string {
  if (Array.isArray(value)) return value.map(written).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
