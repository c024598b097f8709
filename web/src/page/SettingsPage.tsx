import { AuditLog } from "../settings/AuditLog";
import { ConciergeForm } from "../settings/ConciergeForm";
import { FeatureSwitches } from "../settings/FeatureSwitches";
import { Reviews } from "../settings/Reviews";
import { TeamConversations } from "../settings/TeamConversations";
import { Usage } from "../settings/Usage";
import { Users } from "../settings/Users";
import type { Session, User } from "../state/session";
import { msg, t } from "../words/words";
import { address, linkTo } from "./route";
import { Shell } from "./Shell";

const SECTIONS = [
  {
    id: "features",
    title: msg("Features"),
    about: msg(
      "What your team can use. A switch can take a feature away, but never grants a role.",
    ),
    View: FeatureSwitches,
  },
  {
    id: "concierge",
    title: msg("Persona and slices"),
    about: msg("How the concierge answers your team, and which data it reads."),
    View: ConciergeForm,
  },
  {
    id: "conversations",
    title: msg("Conversations"),
    about: msg(
      "Your team's conversations with the concierge. Nothing is deleted unless someone does it.",
    ),
    View: () => <TeamConversations />,
  },
  {
    id: "reviews",
    title: msg("Reviews"),
    about: msg("Answers that were rated, have unchecked figures, or could not read their data."),
    View: Reviews,
  },
  {
    id: "usage",
    title: msg("Usage"),
    about: msg(
      "Replies and tokens. Tokens that a model did not report are estimated. Days are in UTC.",
    ),
    View: Usage,
  },
  {
    id: "users",
    title: msg("Users"),
    about: msg("The people in your team who have used Frontdesk. Erasing one cannot be undone."),
    View: Users,
  },
  {
    id: "audit",
    title: msg("Audit log"),
    about: msg(
      "Who read which slice, answered an approval, changed a setting or deleted something.",
    ),
    View: AuditLog,
  },
] as const;

export function SettingsPage({ session, user }: { session: Session; user: User }) {
  const { me, changes } = user;
  const wanted = address.value.searchParams.get("section");
  const section = SECTIONS.find(({ id }) => id === wanted) ?? SECTIONS[0];
  const sidebar = (
    <nav class="thread-list" aria-label={t("Settings")}>
      <h2>{t("Settings")}</h2>
      <ul>
        {SECTIONS.map(({ id, title }) => (
          <li key={id} class="thread">
            <a class="thread-title" {...linkTo(`settings?section=${id}`, id === section.id)}>
              {t(title)}
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
  return (
    <Shell session={session} me={me} place="settings" title={t(section.title)} sidebar={sidebar}>
      <div class="settings" key={section.id}>
        <div class="stack">
          <p class="about">{t(section.about)}</p>
          <section.View changes={changes} onSaved={session.check} />
          {me.notice && <p class="notice">{me.notice}</p>}
        </div>
      </div>
    </Shell>
  );
}
