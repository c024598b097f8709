import { useState } from "preact/hooks";
import type { Chat } from "../state/chat";
import type { ExportFormat, ThreadInfo } from "../surfaces/surface";
import { DeleteDialog, FormDialog } from "../ui/Dialog";
import { exportName } from "../ui/format";
import { Menu, type MenuItem } from "../ui/Menu";
import { download, useClient } from "../ui/remote";
import { attempt, toast } from "../ui/Toast";

/** What can be done with one conversation. */
export function ThreadMenu({ chat, info, label }: { chat: Chat; info: ThreadInfo; label: string }) {
  const client = useClient();
  const [asking, setAsking] = useState<"rename" | "delete" | null>(null);
  const [title, setTitle] = useState("");
  const { surface } = chat;
  const close = () => setAsking(null);
  const save = (format: ExportFormat) => () =>
    download(client, surface.exportRoute(info.id, format), exportName(info.title, format));
  const rename = () => {
    setTitle(info.title);
    setAsking("rename");
  };

  const items: MenuItem[] = [
    { label: "Rename", icon: "edit", choose: rename },
    { label: "Export as Markdown", icon: "download", choose: save("markdown") },
    { label: "Export as JSON", icon: "download", choose: save("json") },
  ];
  if (!info.archived) {
    const choose = () => attempt(chat.archive(info).then(() => toast("The chat was archived.")));
    items.push({ label: "Archive", icon: "archive", choose });
  } else if (surface.restore) {
    items.push({ label: "Restore", icon: "archive", choose: () => attempt(chat.restore(info)) });
  }
  if (surface.remove) {
    items.push({ label: "Delete", icon: "trash", danger: true, choose: () => setAsking("delete") });
  }

  return (
    <>
      <Menu label={label} items={items} />
      {asking === "rename" && (
        <FormDialog
          title="Rename chat"
          verb="Rename"
          onClose={close}
          onSubmit={() => chat.rename(info, title.trim())}
        >
          <label class="field">
            Title
            <input
              dir="auto"
              required
              pattern=".*\S.*"
              maxLength={200}
              value={title}
              onInput={(event) => setTitle(event.currentTarget.value)}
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
