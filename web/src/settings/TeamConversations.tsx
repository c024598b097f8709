import { useMemo, useState } from "preact/hooks";
import { findRead } from "../state/recall";
import { ConciergeSurface } from "../surfaces/concierge";
import type { ConversationInfo, ConversationList, Message } from "../types";
import { DeleteDialog, Dialog } from "../ui/Dialog";
import { exportName, formatTime } from "../ui/format";
import { Grid } from "../ui/Grid";
import { IconButton } from "../ui/Icon";
import { Blank } from "../ui/Notice";
import { download, useClient } from "../ui/remote";
import { SearchBox } from "../ui/SearchBox";
import { msg, t } from "../words/words";
import { Paged } from "./Paged";
import { Person } from "./Person";
import { Transcript } from "./Transcript";
import { type Someone, UserFilter } from "./UserFilter";

/** `outside` is for pages outside the host, which reach neither its links nor its list of users. */
export function TeamConversations({ outside }: { outside?: boolean }) {
  const client = useClient();
  const [q, setQ] = useState("");
  const [user, setUser] = useState<Someone | null>(null);
  const load = (cursor?: string) => {
    const query = { all: true, q, userId: user?.id, cursor };
    return client.get<ConversationList>("api/concierge/conversations", query);
  };
  return (
    <div class="stack">
      <div class="row filters">
        <SearchBox label={t("Search conversations")} onSearch={setQ} />
        <UserFilter chosen={user} onChoose={setUser} listed={!outside} />
      </div>
      <Paged
        key={`${q}\n${user?.id}`}
        load={load}
        older={(page) => page.nextCursor}
        size={(page) => page.conversations.length}
      >
        {({ conversations }, reload) => (
          <Rows
            rows={conversations}
            narrowed={Boolean(q || user)}
            outside={outside}
            reload={reload}
            onUser={setUser}
          />
        )}
      </Paged>
    </div>
  );
}

function Rows(props: {
  rows: ConversationInfo[];
  narrowed: boolean;
  outside?: boolean;
  reload(): Promise<void>;
  onUser(user: Someone): void;
}) {
  const client = useClient();
  const surface = useMemo(() => new ConciergeSurface(client), [client]);
  const [reading, setReading] = useState<ConversationInfo | null>(null);
  const [deleting, setDeleting] = useState<ConversationInfo | null>(null);
  const save = ({ id, title }: ConversationInfo) =>
    download(client, surface.exportRoute(id, "markdown"), exportName(title, "markdown"));
  const none = props.narrowed ? t("None matches") : t("No conversations yet");
  return (
    <>
      <Grid
        label={t("Conversations")}
        rows={props.rows}
        right={["Actions"]}
        empty={<Blank icon="chat" title={none} />}
        columns={{
          [msg("Title")]: (row) => (
            <>
              <button type="button" class="link" onClick={() => setReading(row)}>
                {row.title}
              </button>{" "}
              {row.status === "archived" && <span class="badge">{t("Archived")}</span>}
            </>
          ),
          [msg("User")]: ({ userId: id, userName: name }) => (
            <button
              type="button"
              title={t("Show only this user's conversations")}
              onClick={() => props.onUser({ id, name })}
            >
              <Person id={id} name={name} />
            </button>
          ),
          [msg("Updated")]: (row) => (
            <time dateTime={row.updatedAt}>{formatTime(row.updatedAt)}</time>
          ),
          [msg("Actions")]: (row) => (
            <span class="row tight end">
              <IconButton
                icon="download"
                label={t("Export {name}", { name: row.title })}
                onClick={() => save(row)}
              />
              <IconButton
                icon="trash"
                label={t("Delete {name}", { name: row.title })}
                onClick={() => setDeleting(row)}
              />
            </span>
          ),
        }}
      />
      {reading && (
        <Dialog title={reading.title} wide onClose={() => setReading(null)}>
          <Reading surface={surface} info={reading} outside={props.outside} />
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

function Reading(props: { surface: ConciergeSurface; info: ConversationInfo; outside?: boolean }) {
  const { surface, info, outside } = props;
  const load = async (before?: string) => {
    const page = await surface.history(info.id, before);
    return outside ? { ...page, messages: page.messages.map(withoutLinks) } : page;
  };
  return (
    <>
      {info.summary && <p class="banner">{info.summary}</p>}
      <Paged load={load} older={(page) => page.older} size={(page) => page.messages.length}>
        {(page) => (
          <Transcript
            messages={page.messages}
            kind="concierge"
            owner={info.userName ?? info.userId}
            recall={(figure) => findRead(figure, page, load)}
          />
        )}
      </Paged>
    </>
  );
}

function withoutLinks(message: Message): Message {
  const unlinked = <T,>(linked: T) => ({ ...linked, href: null });
  const reads = message.reads.map((read) => ({ ...read, passages: read.passages.map(unlinked) }));
  const sources = message.sources.map(unlinked);
  return { ...message, reads: reads.map(unlinked), sources };
}
