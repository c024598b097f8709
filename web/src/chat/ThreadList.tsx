import type { Chat } from "../state/chat";
import type { ThreadInfo } from "../surfaces/surface";
import { period } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { isPlainClick } from "../ui/links";
import { Loading, Problem } from "../ui/Notice";
import { SearchBox } from "../ui/SearchBox";
import { attempt } from "../ui/Toast";
import { directionOf } from "../words/direction";
import { t } from "../words/words";
import { ThreadMenu } from "./ThreadMenu";

interface Props {
  chat: Chat;
  /** Absent where conversations have no address of their own. */
  hrefOf?(id: string): string;
  onOpen(id: string): void;
}

export function ThreadList(props: Props) {
  const { chat } = props;
  const { q, archived } = chat.filter.value;
  return (
    <div class="threads">
      <div class="row tight">
        <SearchBox
          label={archived ? t("Search archive") : t("Search chats")}
          initial={q}
          onSearch={(q) => chat.search({ q })}
        />
        <IconButton
          icon="archive"
          label={t("Show archived chats")}
          aria-pressed={archived}
          onClick={() => chat.search({ archived: !archived })}
        />
        <IconButton icon="refresh" label={t("Refresh")} onClick={() => attempt(chat.refresh())} />
      </div>
      <nav class="thread-list" aria-label={t("Chats")}>
        <Rows {...props} />
      </nav>
    </div>
  );
}

function Rows(props: Props) {
  const { chat } = props;
  const list = chat.list.value;
  const problem = chat.listProblem.value;
  const { q, archived } = chat.filter.value;
  if (!list?.threads.length) {
    const outage = chat.service.value?.outage;
    if (outage && !outage.lasting)
      return <p class="nothing">{t("Chats appear once connected.")}</p>;
    if (problem) return <Problem message={problem} />;
    if (!list) return <Loading />;
    const none = archived ? t("Nothing is archived.") : t("No chats yet.");
    return <p class="nothing">{q ? t("No chat matches.") : none}</p>;
  }
  const groups = Map.groupBy(list.threads, ({ pinned, updatedAt }) =>
    pinned ? t("Pinned") : period(updatedAt),
  );
  return (
    <>
      {[...groups].map(([heading, threads]) => (
        <div key={heading}>
          <h2>{archived ? `${t("Archived")} · ${heading}` : heading}</h2>
          <ul>
            {threads.map((info) => (
              <Row key={info.id} info={info} {...props} />
            ))}
          </ul>
        </div>
      ))}
      {list.hasMore && (
        <button type="button" class="button quiet wide" onClick={() => chat.showOlder()}>
          {t("Show older chats")}
        </button>
      )}
    </>
  );
}

function Row({ chat, info, hrefOf, onOpen }: Props & { info: ThreadInfo }) {
  const Tag = hrefOf ? "a" : "button";
  const { owner } = info;
  const current = chat.thread.value.id.value === info.id;
  const onClick = (event: MouseEvent) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    onOpen(info.id);
  };
  return (
    <li class="thread">
      <Tag
        class="thread-title clip"
        dir={directionOf(info.title)}
        title={info.title}
        aria-current={current ? "page" : undefined}
        onClick={onClick}
        {...(hrefOf ? { href: hrefOf(info.id) } : { type: "button" })}
      >
        {info.title}
        {owner && owner.id !== chat.userId && <small class="clip">{owner.name ?? owner.id}</small>}
        {info.snippet && <small class="snippet">{info.snippet}</small>}
      </Tag>
      <ThreadMenu chat={chat} info={info} label={t("Actions for {name}", { name: info.title })} />
    </li>
  );
}
