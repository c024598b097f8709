import { useEffect, useState } from "preact/hooks";
import type { Changes } from "../net/changes";
import type { Features } from "../types";
import { Hint } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { attempt } from "../ui/Toast";
import { msg, t } from "../words/words";
import { Switch } from "./Switch";

const ROUTE = "api/admin/features";
const FEATURES: [keyof Features, string, string][] = [
  ["concierge", msg("Concierge"), msg("Cited answers from this application's own data.")],
  [
    "agentChat",
    msg("Agent chat"),
    msg("Each user's private chats with the agents that are safe to share."),
  ],
  [
    "operatorChat",
    msg("Operator chat"),
    msg("Every agent and session of the gateway, for operators."),
  ],
  ["mcp", "MCP", msg("Each user's slices, for their own AI tools. It needs the `mcp` extra.")],
];

export function FeatureSwitches({ changes, onSaved }: { changes: Changes; onSaved(): void }) {
  const client = useClient();
  const remote = useRemote(() => client.get<Features>(ROUTE), []);
  useEffect(() => changes.on("team.changed", remote.reload), [changes]);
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
              label={t(label)}
              detail={<Hint text={t(detail)} />}
              on={saving[feature] ?? features[feature]}
              onChange={(on) => attempt(save(feature, on))}
            />
          ))}
        </div>
      )}
    </Await>
  );
}
