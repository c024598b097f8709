import { useState } from "preact/hooks";
import { explain } from "../net/client";
import type { ConciergeConfig, ConfigReply } from "../types";
import { Problem } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { toast } from "../ui/Toast";
import { Switch } from "./Switch";

const ROUTE = "api/concierge/config";

export function ConciergeForm() {
  const client = useClient();
  const remote = useRemote(() => client.get<ConfigReply>(ROUTE), []);
  return <Await remote={remote}>{(saved) => <Form saved={saved} onSaved={remote.reload} />}</Await>;
}

function Form({ saved, onSaved }: { saved: ConfigReply; onSaved(): Promise<void> }) {
  const client = useClient();
  // Only what was edited is sent, so that another admin's change to the rest stands.
  const [edits, setEdits] = useState<ConciergeConfig>({});
  const [problem, setProblem] = useState("");
  const { persona, model, enabledSlices, slices, defaultModel } = { ...saved, ...edits };
  const isOn = (id: string) => enabledSlices?.includes(id) ?? true;
  const edit = (change: ConciergeConfig) => setEdits({ ...edits, ...change });

  const toggle = (id: string, on: boolean) => {
    const ids = slices.map((slice) => slice.id).filter((it) => (it === id ? on : isOn(it)));
    // Null also covers the slices that the host adds later.
    edit({ enabledSlices: ids.length === slices.length ? null : ids });
  };
  const save = async (event: Event) => {
    event.preventDefault();
    try {
      await client.post(ROUTE, edits);
      await onSaved();
      setEdits((now) => (now === edits ? {} : now));
      setProblem("");
      toast("The settings were saved.");
    } catch (error) {
      setProblem(explain(error));
    }
  };

  return (
    <form class="stack" onSubmit={save}>
      <label class="field">
        Persona
        <textarea
          rows={4}
          dir="auto"
          placeholder="For example: Be brief. Give amounts in euros."
          value={persona ?? ""}
          onInput={(event) => edit({ persona: event.currentTarget.value || null })}
        />
        <small>How the concierge speaks. It cannot change what the concierge may read.</small>
      </label>
      <label class="field">
        Model
        <input
          spellcheck={false}
          placeholder={defaultModel ?? "The server's default"}
          value={model ?? ""}
          onInput={(event) => edit({ model: event.currentTarget.value.trim() || null })}
        />
        <small>Leave it empty for the server's default.</small>
      </label>
      <fieldset class="field">
        <legend>Slices</legend>
        <div class="card">
          {slices.map(({ id, label, description, role }) => (
            <Switch
              key={id}
              label={label}
              detail={
                <>
                  {description} {role && <span class="badge">Role: {role}</span>}
                </>
              }
              on={isOn(id)}
              onChange={(on) => toggle(id, on)}
            />
          ))}
          {!slices.length && <p class="nothing">The application defines no slices yet.</p>}
        </div>
        <small>A slice that is off is read for nobody. One that is on still needs its role.</small>
      </fieldset>
      {problem && <Problem message={problem} />}
      <div class="row end">
        <button type="submit" class="button primary" disabled={!Object.keys(edits).length}>
          Save changes
        </button>
      </div>
    </form>
  );
}
