import type { Attachment, AttachmentInput, FileLimits } from "../types";
import { formatBytes } from "../ui/format";
import { t } from "../words/words";

// Other image types are sent as plain files: models do not read them as pictures.
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
export const isPicture = (mediaType: string) => PICTURES.includes(mediaType);
const kindOf = (file: File) => (isPicture(file.type) ? "image" : "file");

/** Why `file` cannot join `others`, or null if it can. */
export function refusal(file: File, others: File[], limits: FileLimits): string | null {
  const { name } = file;
  const most = isPicture(file.type) ? limits.imageBytes : limits.fileBytes;
  const total = others.reduce((sum, { size }) => sum + size, file.size);
  if (file.size === 0) return t("{name} is empty.", { name });
  if (file.size > most) {
    return t("{name} is too large: the limit is {size}.", { name, size: formatBytes(most) });
  }
  if (others.length >= limits.count) {
    return t("{name} was left out: a message takes at most {count} files.", {
      name,
      count: limits.count,
    });
  }
  if (total > limits.totalBytes) {
    return t("{name} was left out: a message takes at most {size}.", {
      name,
      size: formatBytes(limits.totalBytes),
    });
  }
  return null;
}

export function describeFile(file: File): Attachment {
  const { name, type: mediaType, size } = file;
  return { id: null, kind: kindOf(file), name, mediaType, size, url: null };
}

export function encodeFile(file: File): Promise<AttachmentInput> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () =>
      reject(new Error(t("{name} could not be read. Attach it again.", { name: file.name })));
    reader.onload = () => {
      const url = String(reader.result);
      const data = url.slice(url.lastIndexOf(",") + 1);
      resolve({ kind: kindOf(file), name: file.name, mediaType: file.type || null, data });
    };
    reader.readAsDataURL(file);
  });
}

/** Keeps the files of unsent messages over a reload. They are too large for a `Shelf`. */
export const heldFiles = {
  put: (key: string, files: File[]) => transact((store) => store.put(files, key)),
  get: (key: string) => transact<File[]>((store) => store.get(key)),
  drop: (key: string) => transact((store) => store.delete(key)),
};

let database: Promise<IDBDatabase> | undefined;

async function transact<T>(act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
  try {
    if (!database) {
      const opening = indexedDB.open("frontdesk", 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore("files");
      database = settled(opening);
    }
    const store = (await database).transaction("files", "readwrite").objectStore("files");
    return await settled(act(store));
  } catch {
    return undefined;
  }
}

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
