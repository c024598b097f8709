import { useState } from "preact/hooks";
import type { Features } from "../types";
import { Await, useClient, useRemote } from "../ui/remote";
import { attempt } from "../ui/Toast";
import { Switch } from "./Switch";

const ROUTE = "api/admin/features";
const FEATURES: [keyof Features, string, string][] = [
  ["concierge", "Concierge", "Cited answers from this application's own data."],
  ["agentChat", "Agent chat", "Each user's private chats with the agents that are safe to share."],
  ["operatorChat", "Operator chat", "Every agent and session of the gateway, for operators."],
];

export function FeatureSwitches({ onSaved }: { onSaved(): void }) {
  const client = useClient();
  const remote = useRemote(() => client.get<Features>(ROUTE), []);
  const [saving, setSaving] = useState<Partial<Features>>({});
  const save = async (feature: keyof Features, on: boolean) => {
    setSaving((others) => ({ ...others, [feature]: on }));
    try {
      await client.post(ROUTE, { [feature]: on });
      await remote.reload();
      onSaved();
    } finally {
      setSaving((others) => ({ ...others, [feature]: undefined }));
    }
  };
  return (
    <Await remote={remote}>
      {(features) => (
        <div class="card">
          {FEATURES.map(([feature, label, detail]) => (
            <Switch
              key={feature}
              label={label}
              detail={detail}
              on={saving[feature] ?? features[feature]}
              onChange={(on) => attempt(save(feature, on))}
            />
          ))}
        </div>
      )}
    </Await>
  );
}
