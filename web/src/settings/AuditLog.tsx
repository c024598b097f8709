import type { AuditEntry, AuditPage } from "../types";
import { formatMoment } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Blank } from "../ui/Notice";
import { useClient } from "../ui/remote";
import { Paged } from "./Paged";

export function AuditLog() {
  const client = useClient();
  const load = (cursor?: string) => client.get<AuditPage>("api/admin/audit", { cursor });
  return (
    <div class="stack">
      <Paged load={load} older={(page) => page.nextCursor}>
        {({ entries }) => (
          <Grid
            label="Audit log"
            rows={entries}
            empty={<Blank icon="shield" title="Nothing is recorded yet" />}
            columns={{
              Time: ({ at }) => <time dateTime={at}>{formatMoment(at)}</time>,
              User: (entry) => entry.userId,
              Action: (entry) => <span class="badge">{entry.action}</span>,
              Detail: detail,
            }}
          />
        )}
      </Paged>
    </div>
  );
}

function detail(entry: AuditEntry) {
  return Object.entries(entry.detail).map(([name, value]) => (
    <span key={name} class="detail">
      {name} <code>{typeof value === "string" ? value : JSON.stringify(value)}</code>
    </span>
  ));
}
