import { AuditLog } from "../settings/AuditLog";
import { ConciergeForm } from "../settings/ConciergeForm";
import { FeatureSwitches } from "../settings/FeatureSwitches";
import { TeamConversations } from "../settings/TeamConversations";
import { Usage } from "../settings/Usage";
import type { Me } from "../types";
import { address, linkTo } from "./route";
import { Shell } from "./Shell";

const SECTIONS = [
  {
    id: "features",
    title: "Features",
    about: "What your team can use. A switch can take a feature away, but never grants a role.",
    View: FeatureSwitches,
  },
  {
    id: "concierge",
    title: "Persona and slices",
    about: "How the concierge answers your team, and which data it reads.",
    View: ConciergeForm,
  },
  {
    id: "conversations",
    title: "Conversations",
    about:
      "Your team's conversations with the concierge. Nothing is deleted unless someone does it.",
    View: () => <TeamConversations />,
  },
  {
    id: "usage",
    title: "Usage",
    about: "Replies and tokens, as the models reported them. Days are in UTC.",
    View: Usage,
  },
  {
    id: "audit",
    title: "Audit log",
    about: "Who read which slice, answered an approval, changed a setting or deleted something.",
    View: AuditLog,
  },
] as const;

export function SettingsPage({ me, onChange }: { me: Me; onChange(): void }) {
  const wanted = address.value.searchParams.get("section");
  const section = SECTIONS.find(({ id }) => id === wanted) ?? SECTIONS[0];
  const sidebar = (
    <nav class="thread-list" aria-label="Settings">
      <h2>Settings</h2>
      <ul>
        {SECTIONS.map(({ id, title }) => (
          <li key={id} class="thread">
            <a class="thread-title" {...linkTo(`settings?section=${id}`, id === section.id)}>
              {title}
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
  return (
    <Shell me={me} place="settings" title={section.title} sidebar={sidebar}>
      <div class="settings" key={section.id}>
        <div class="stack">
          <p class="about">{section.about}</p>
          <section.View onSaved={onChange} />
          {me.notice && <p class="notice">{me.notice}</p>}
        </div>
      </div>
    </Shell>
  );
}
