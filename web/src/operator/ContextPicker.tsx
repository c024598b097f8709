import { useState } from "preact/hooks";
import { CONTEXT_LABELS } from "../chat/SentContext";
import type { Draft } from "../state/draft";
import type { Composed, Context } from "../types";
import { FormDialog } from "../ui/Dialog";
import { Icon, IconButton } from "../ui/Icon";
import { Await, useClient, useRemote } from "../ui/remote";
import { Scroller } from "../ui/Scroller";
import { t } from "../words/words";

const NONE: Context = {
  appName: null,
  repoPath: null,
  directoryPath: null,
  extraInstructions: null,
};
const nameOf = (context: Context) => context.appName ?? context.repoPath ?? context.directoryPath;

interface Props {
  draft: Draft;
  /** The apps and repositories that the host offers. */
  offered: Context[];
}

/** Says where the operator is working. Nothing is sent that the preview does not show. */
export function ContextPicker({ draft, offered }: Props) {
  const [open, setOpen] = useState(false);
  const context = draft.context.value;
  const clear = () => {
    draft.context.value = null;
  };
  return (
    <>
      <button
        type="button"
        class={`pill ${context ? "set" : ""}`}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Icon name="folder" />
        <span class="clip">
          {context
            ? t("Context: {name}", { name: nameOf(context) ?? t("Extra instructions") })
            : t("Context")}
        </span>
      </button>
      {context && (
        <IconButton class="small" icon="close" label={t("Remove context")} onClick={clear} />
      )}
      {open && <ContextDialog draft={draft} offered={offered} onClose={() => setOpen(false)} />}
    </>
  );
}

function ContextDialog({ draft, offered, onClose }: Props & { onClose(): void }) {
  const client = useClient();
  const [fields, setFields] = useState(draft.context.value ?? NONE);
  const context = Object.values(fields).some((value) => value?.trim()) ? fields : null;
  const message = draft.text.value.trim() ? draft.text.value : t("(your message)");
  const preview = useRemote(
    () => client.post<Composed>("api/openclaw/context/compose", { message, context }),
    [message, context],
  );
  const picked = offered.findIndex(
    ({ appName, repoPath }) => appName === fields.appName && repoPath === fields.repoPath,
  );
  const apply = async () => {
    draft.context.value = context;
  };
  return (
    <FormDialog
      title={t("Context")}
      verb={t("Use context")}
      wide
      onClose={onClose}
      onSubmit={apply}
    >
      {offered.length > 0 && (
        <label class="field">
          {t("Project")}
          <select
            value={picked}
            onChange={(event) => setFields(offered[Number(event.currentTarget.value)] ?? NONE)}
          >
            <option value={-1}>{context ? t("Other") : t("None")}</option>
            {offered.map((option, index) => (
              <option key={index} value={index}>
                {[option.appName, option.repoPath].filter(Boolean).join(" · ") || nameOf(option)}
              </option>
            ))}
          </select>
        </label>
      )}
      <div class="fields">
        {CONTEXT_LABELS.map(([field, label]) => {
          const control = {
            dir: "auto" as const,
            value: fields[field] ?? "",
            onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
              setFields({ ...fields, [field]: currentTarget.value || null }),
          };
          return (
            // biome-ignore lint/a11y/noLabelWithoutControl: both branches are controls.
            <label key={field} class="field">
              {t(label)}
              {field === "extraInstructions" ? (
                <textarea rows={3} {...control} />
              ) : (
                <input spellcheck={false} {...control} />
              )}
            </label>
          );
        })}
      </div>
      <div class="field">
        {t("What the agent will get")}
        <Await remote={preview}>
          {({ text }) => (
            <Scroller class="preview" label={t("Preview")}>
              <pre dir="auto">{text}</pre>
            </Scroller>
          )}
        </Await>
      </div>
    </FormDialog>
  );
}
