import type { Chat } from "../state/chat";
import type { Catalog, Model } from "../types";
import { attempt } from "../ui/Toast";
import { t } from "../words/words";

const refOf = ({ provider, id }: Model) => `${provider}/${id}`;

/** The agent of a chat that has not begun, and the model of any. */
export function Choices({ chat, catalog: { agents, models } }: { chat: Chat; catalog: Catalog }) {
  const { id, info, draft } = chat.thread.value;
  const choice = draft.choice.value;
  const begun = info.value;
  const current = begun?.chosenModel;
  const inUse = models.find((model) => refOf(model) === current || model.id === current);
  const chooseModel = (model: string) => {
    if (begun) attempt(chat.setModel(begun, model || null));
    else draft.choice.value = { ...choice, model: model || undefined };
  };
  if (id.value && !begun) return null;
  return (
    <>
      {!begun && agents.length > 1 && (
        <select
          class="pill"
          aria-label={t("Agent")}
          value={choice.agentId ?? agents[0]?.id}
          onChange={(event) => {
            draft.choice.value = { ...choice, agentId: event.currentTarget.value };
          }}
        >
          {agents.map((agent) => (
            <option key={agent.id} value={agent.id}>
              {agent.name}
            </option>
          ))}
        </select>
      )}
      {models.length > 1 && (
        <select
          class="pill"
          part="model"
          aria-label={t("Model")}
          value={(begun ? inUse && refOf(inUse) : choice.model) ?? ""}
          onChange={(event) => chooseModel(event.currentTarget.value)}
        >
          <option value="">{t("Default model")}</option>
          {models.map((model) => (
            <option key={refOf(model)} value={refOf(model)}>
              {model.name} ({model.provider})
            </option>
          ))}
        </select>
      )}
    </>
  );
}
