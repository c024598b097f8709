import { useLayoutEffect, useState } from "preact/hooks";
import { explain } from "../net/client";
import { Shelf } from "../state/shelf";
import type { ConfigReply } from "../types";
import { Problem } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { toast } from "../ui/Toast";
import { t } from "../words/words";
import { Switch } from "./Switch";

const ROUTE = "api/concierge/config";

/** Only what was edited is sent, so that another admin's change to the rest stands. */
interface Edits {
  persona?: string | null;
  model?: string | null;
  switches?: Record<string, boolean>;
}

export function ConciergeForm() {
  const client = useClient();
  const remote = useRemote(() => client.get<ConfigReply>(ROUTE), []);
  return <Await remote={remote}>{(saved) => <Form saved={saved} onSaved={remote.reload} />}</Await>;
}

function Form({ saved, onSaved }: { saved: ConfigReply; onSaved(): Promise<void> }) {
  const client = useClient();
  const shelf = new Shelf().within(client.base.href, client.actsFor?.user ?? "");
  const [made, setMade] = useState(() => shelf.get<Edits>("config") ?? {});
  const [problem, setProblem] = useState("");
  const [saving, setSaving] = useState(false);
  const edits = differing(made, saved);
  const unsaved = Object.keys(edits).length > 0;
  const { persona, model, slices, defaultModel } = { ...saved, ...edits };
  const edit = (change: Edits) => setMade({ ...edits, ...change });
  // Edits wait here for whoever leaves the form and comes back.
  useLayoutEffect(() => shelf.set("config", unsaved ? edits : null), [made, saved]);

  const discard = () => {
    setMade({});
    setProblem("");
  };
  const save = async (event: Event) => {
    event.preventDefault();
    if (saving) return;
    setSaving(true);
    try {
      await client.post(ROUTE, edits);
      shelf.set("config", null);
      await onSaved();
      setMade((now) => (now === made ? {} : now));
      setProblem("");
      toast(t("The settings were saved."));
    } catch (error) {
      setProblem(explain(error));
    }
    setSaving(false);
  };

  return (
    <form class="stack" onSubmit={save}>
      <label class="field">
        {t("Persona")}
        <textarea
          rows={4}
          dir="auto"
          placeholder={t("For example: Be brief. Give amounts in euros.")}
          value={persona ?? ""}
          onInput={(event) => edit({ persona: event.currentTarget.value || null })}
        />
        <small>
          {t("How the concierge speaks. It cannot change what the concierge may read.")}
        </small>
      </label>
      <label class="field">
        {t("Model")}
        <input
          spellcheck={false}
          placeholder={defaultModel ?? t("The server's default")}
          value={model ?? ""}
          onInput={(event) => edit({ model: event.currentTarget.value.trim() || null })}
        />
        <small>{t("Leave it empty for the server's default.")}</small>
      </label>
      <fieldset class="field">
        <legend>{t("Slices")}</legend>
        <div class="card">
          {slices.map(({ id, label, description, role }) => (
            <Switch
              key={id}
              label={label}
              detail={
                <>
                  {description} {role && <span class="badge">{t("Role: {role}", { role })}</span>}
                </>
              }
              on={new Map(Object.entries(edits.switches ?? {})).get(id) ?? isOn(saved, id)}
              onChange={(on) => edit({ switches: { ...edits.switches, [id]: on } })}
            />
          ))}
          {!slices.length && <p class="nothing">{t("The application defines no slices yet.")}</p>}
        </div>
        <small>
          {t("A slice that is off is read for nobody. One that is on still needs its role.")}
        </small>
      </fieldset>
      <div class={`stack tight ${unsaved ? "unsaved" : ""}`}>
        <div role="alert">{problem && <Problem message={problem} />}</div>
        <div class="row end wrap">
          {unsaved && (
            <>
              <span class="grow about">{t("Not saved yet")}</span>
              <button type="button" class="button" onClick={discard}>
                {t("Discard")}
              </button>
            </>
          )}
          <button type="submit" class="button primary" disabled={!unsaved}>
            {saving ? t("Saving…") : t("Save changes")}
          </button>
        </div>
      </div>
    </form>
  );
}

const isOn = ({ enabledSlices }: ConfigReply, id: string) => enabledSlices?.includes(id) ?? true;

/** Those of `edits` that change what is saved. */
function differing({ persona, model, switches = {} }: Edits, saved: ConfigReply): Edits {
  const edits: Edits = {};
  const known = new Set(saved.slices.map(({ id }) => id));
  const flipped = Object.entries(switches).filter(
    ([id, on]) => known.has(id) && on !== isOn(saved, id),
  );
  if (persona !== undefined && persona !== saved.persona) edits.persona = persona;
  if (model !== undefined && model !== saved.model) edits.model = model;
  if (flipped.length) edits.switches = Object.fromEntries(flipped);
  return edits;
}
