import type { Session, User } from "../state/session";
import { lazy } from "../ui/lazy";
import { Blank } from "../ui/Notice";
import { Await, ClientContext } from "../ui/remote";
import { t } from "../words/words";
import { ChatPage } from "./ChatPage";
import { PLACES, placeAt, placesOf } from "./places";
import { address, badLink } from "./route";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

const SettingsPage = lazy(async () => (await import("./SettingsPage")).SettingsPage);

export function App({ session }: { session: Session }) {
  const user = session.user.value;
  const problem = session.problem.value;
  // After a bad link, whoever else the browser may be signed in as is not who was meant.
  if (user && !badLink) {
    return (
      <ClientContext.Provider key={user.key} value={user.client}>
        <Signed session={session} user={user} />
      </ClientContext.Provider>
    );
  }
  const waiting = { problem: problem ?? undefined, reload: session.check };
  return (
    <main class="opening">
      <h1 class="unseen" tabIndex={-1}>
        Frontdesk
      </h1>
      {user === undefined ? <Await remote={waiting}>{() => null}</Await> : <SignIn />}
    </main>
  );
}

function Signed({ session, user }: { session: Session; user: User }) {
  const place = placeAt(address.value, user.me);
  if (!placesOf(user.me).includes(place)) {
    const detail =
      place === "settings"
        ? t("Settings are for administrators.")
        : t("It is switched off, not set up, or needs a role that you do not have.");
    return (
      <Shell session={session} me={user.me} place={place} title={t(PLACES[place].label)}>
        <div class="opening">
          <Blank icon="lock" title={t("This is not available to you")} detail={detail} />
        </div>
      </Shell>
    );
  }
  if (place === "settings") return <SettingsPage session={session} user={user} />;
  return <ChatPage key={place} session={session} user={user} kind={place} />;
}
