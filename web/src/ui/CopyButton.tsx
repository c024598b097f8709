import { useEffect, useState } from "preact/hooks";
import { t } from "../words/words";
import { IconButton } from "./Icon";
import { attempt } from "./Toast";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      class="small"
      icon={copied ? "check" : "copy"}
      label={copied ? t("Copied") : label}
      onClick={() => attempt(copy(text).then(() => setCopied(true)))}
    />
  );
}

async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Pages on plain HTTP have no clipboard API.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) {
    document.removeEventListener("copy", fill);
    throw new Error(t("The browser did not allow copying."));
  }
}
