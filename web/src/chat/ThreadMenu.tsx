import { useState } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { ExportFormat, ThreadInfo } from "../surfaces/surface";
import { DeleteDialog, FormDialog } from "../ui/Dialog";
import { exportName } from "../ui/format";
import { Menu, type MenuItem } from "../ui/Menu";
import { download, useClient } from "../ui/remote";
import { attempt, toast } from "../ui/Toast";
import { t } from "../words/words";

/** What can be done with one conversation. */
export function ThreadMenu({ chat, info, label }: { chat: Chat; info: ThreadInfo; label: string }) {
  const client = useClient();
  const [asking, setAsking] = useState<"rename" | "delete" | null>(null);
  const { surface } = chat;
  const close = () => setAsking(null);
  const save = (format: ExportFormat) => () =>
    download(client, surface.exportRoute(info.id, format), exportName(info.title, format));
  const rename = () => setAsking("rename");

  const pin = () => attempt(chat.pin(info, !info.pinned));
  // An admin may export and delete someone else's conversation, and no more.
  const theirs = surface.kind === "concierge" && info.owner?.id !== chat.userId;

  const items: MenuItem[] = [
    { label: t("Export as Markdown"), icon: "download", choose: save("markdown") },
    { label: t("Export as JSON"), icon: "download", choose: save("json") },
  ];
  if (!theirs) {
    items.unshift(
      { label: t("Rename"), icon: "edit", choose: rename },
      { label: info.pinned ? t("Unpin") : t("Pin"), icon: "pin", choose: pin },
    );
  }
  if (!info.archived && !theirs) {
    const choose = () => attempt(chat.archive(info).then(() => toast(t("The chat was archived."))));
    items.push({ label: t("Archive"), icon: "archive", choose });
  } else if (info.archived && surface.restore) {
    items.push({ label: t("Restore"), icon: "archive", choose: () => attempt(chat.restore(info)) });
  }
  if (surface.remove) {
    items.push({
      label: t("Delete"),
      icon: "trash",
      danger: true,
      choose: () => setAsking("delete"),
    });
  }

  return (
    <>
      <Menu label={label} items={items} />
      {asking === "rename" && (
        <FormDialog
          title={t("Rename chat")}
          verb={t("Rename")}
          onClose={close}
          onSubmit={(fields) => chat.rename(info, String(fields.get("title")).trim())}
        >
          <label class="field">
            {t("Title")}
            <input
              dir="auto"
              required
              pattern=".*\S.*"
              maxLength={200}
              name="title"
              autocomplete="off"
              defaultValue={info.title}
            />
          </label>
        </FormDialog>
      )}
      {asking === "delete" && (
        <DeleteDialog name={info.title} onClose={close} onSubmit={() => chat.remove(info)} />
      )}
    </>
  );
}
