import { useEffect, useState } from "preact/hooks";
import { path } from "../net/client";
import { describeFile, isPicture } from "../state/files";
import type { Attachment } from "../types";
import { Dialog } from "../ui/Dialog";
import { formatBytes } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";
import { download, useClient, useRemote } from "../ui/remote";
import { t } from "../words/words";

const routeOf = (id: string) => path`api/files/${id}`;

export function Attachments({ files }: { files: Attachment[] }) {
  if (!files.length) return null;
  return (
    <ul class="attachments" aria-label={t("Attachments")}>
      {files.map((file, index) => (
        <li key={index}>
          <Sent file={file} />
        </li>
      ))}
    </ul>
  );
}

function Sent({ file }: { file: Attachment }) {
  const client = useClient();
  const { id, name, mediaType } = file;
  const [enlarged, setEnlarged] = useState(false);
  const picture = useRemote(async () => {
    if (!id || !isPicture(mediaType)) return undefined;
    return new Blob([await client.file(routeOf(id))], { type: mediaType });
  }, [id]);
  const url = useObjectUrl(picture.value);
  if (!id) {
    return (
      <span class="file">
        <FileFace file={file} />
      </span>
    );
  }
  const save = () => download(client, routeOf(id), name);
  if (!url) {
    return (
      <button type="button" class="file" title={t("Download {name}", { name })} onClick={save}>
        <FileFace file={file} />
      </button>
    );
  }
  return (
    <>
      <button type="button" class="picture" title={name} onClick={() => setEnlarged(true)}>
        <img src={url} alt={name} />
      </button>
      {enlarged && (
        <Dialog title={name} wide onClose={() => setEnlarged(false)}>
          <img class="enlarged" src={url} alt={name} />
          <div class="row end">
            <button type="button" class="button" onClick={save}>
              <Icon name="download" />
              {t("Download")}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** A file in the composer. */
export function Attached({ file, onRemove }: { file: File; onRemove(): void }) {
  const thumbnail = useObjectUrl(isPicture(file.type) ? file : undefined);
  return (
    <li class="file">
      <FileFace file={describeFile(file)} thumbnail={thumbnail} />
      <IconButton
        class="small"
        icon="close"
        label={t("Remove {name}", { name: file.name })}
        onClick={onRemove}
      />
    </li>
  );
}

function FileFace({ file, thumbnail }: { file: Attachment; thumbnail?: string }) {
  return (
    <>
      <span class="file-icon">
        {thumbnail ? <img src={thumbnail} alt="" /> : <Icon name={file.kind} />}
      </span>
      <span class="file-text">
        <bdi class="clip">{file.name}</bdi>
        {file.size !== null && <small>{formatBytes(file.size)}</small>}
      </span>
    </>
  );
}

function useObjectUrl(blob?: Blob): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!blob) return setUrl(undefined);
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return url;
}
