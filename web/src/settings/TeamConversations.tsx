import { useMemo, useState } from "preact/hooks";
import { MessageView } from "../chat/Message";
import { ConciergeSurface } from "../surfaces/concierge";
import type { ConversationInfo, ConversationList, Message } from "../types";
import { DeleteDialog, Dialog } from "../ui/Dialog";
import { exportName, formatTime } from "../ui/format";
import { Grid } from "../ui/Grid";
import { IconButton } from "../ui/Icon";
import { Blank } from "../ui/Notice";
import { download, useClient } from "../ui/remote";
import { SearchBox } from "../ui/SearchBox";
import { Paged } from "./Paged";

/** `unlinked` is for pages outside the host, where a source's relative link leads nowhere. */
export function TeamConversations({ unlinked }: { unlinked?: boolean }) {
  const client = useClient();
  const [q, setQ] = useState("");
  const load = (cursor?: string) =>
    client.get<ConversationList>("api/concierge/conversations", { all: true, q, cursor });
  return (
    <div class="stack">
      <SearchBox label="Search conversations" onSearch={setQ} />
      <Paged key={q} load={load} older={(page) => page.nextCursor}>
        {({ conversations }, reload) => (
          <Rows rows={conversations} searched={q !== ""} unlinked={unlinked} reload={reload} />
        )}
      </Paged>
    </div>
  );
}

function Rows(props: {
  rows: ConversationInfo[];
  searched: boolean;
  unlinked?: boolean;
  reload(): Promise<void>;
}) {
  const client = useClient();
  const surface = useMemo(() => new ConciergeSurface(client), [client]);
  const [reading, setReading] = useState<ConversationInfo | null>(null);
  const [deleting, setDeleting] = useState<ConversationInfo | null>(null);
  const save = ({ id, title }: ConversationInfo) =>
    download(client, surface.exportRoute(id, "markdown"), exportName(title, "markdown"));
  return (
    <>
      <Grid
        label="Conversations"
        rows={props.rows}
        right={["Actions"]}
        empty={
          <Blank icon="chat" title={props.searched ? "None matches" : "No conversations yet"} />
        }
        columns={{
          Title: (row) => (
            <>
              <button type="button" class="link" onClick={() => setReading(row)}>
                {row.title}
              </button>{" "}
              {row.status === "archived" && <span class="badge">Archived</span>}
            </>
          ),
          User: (row) => row.userId,
          Updated: (row) => <time dateTime={row.updatedAt}>{formatTime(row.updatedAt)}</time>,
          Actions: (row) => (
            <span class="row tight end">
              <IconButton icon="download" label={`Export ${row.title}`} onClick={() => save(row)} />
              <IconButton
                icon="trash"
                label={`Delete ${row.title}`}
                onClick={() => setDeleting(row)}
              />
            </span>
          ),
        }}
      />
      {reading && (
        <Dialog title={reading.title} wide onClose={() => setReading(null)}>
          {reading.summary && <p class="banner">{reading.summary}</p>}
          <Paged
            load={(before) => surface.history(reading.id, before)}
            older={(page) => page.older}
          >
            {({ messages }) => (
              <div class="transcript">
                {messages.map((message) => (
                  <MessageView
                    key={message.id}
                    message={props.unlinked ? withoutLinks(message) : message}
                    name={message.role === "user" ? reading.userId : "Concierge"}
                    concierge
                    foreign
                  />
                ))}
              </div>
            )}
          </Paged>
        </Dialog>
      )}
      {deleting && (
        <DeleteDialog
          name={deleting.title}
          onClose={() => setDeleting(null)}
          onSubmit={() => surface.remove(deleting.id).then(props.reload)}
        />
      )}
    </>
  );
}

function withoutLinks(message: Message): Message {
  return { ...message, sources: message.sources.map((source) => ({ ...source, href: null })) };
}
