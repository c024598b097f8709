import type { Me } from "../types";
import { Blank } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { ChatPage } from "./ChatPage";
import { PLACES, placeAt, placesOf } from "./places";
import { address } from "./route";
import { SettingsPage } from "./SettingsPage";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App() {
  const client = useClient();
  const remote = useRemote(() => client.get<Me>("api/me"), []);
  const me = remote.value;
  if (client.signedOut.value || !me) {
    return (
      <main class="opening">
        <h1 class="unseen">Frontdesk</h1>
        {client.signedOut.value ? <SignIn /> : <Await remote={remote}>{() => null}</Await>}
      </main>
    );
  }
  const place = placeAt(address.value, me);
  if (!placesOf(me).includes(place)) {
    const detail =
      place === "settings"
        ? "Settings are for administrators."
        : "It is switched off, not set up, or needs a role that you do not have.";
    return (
      <Shell me={me} place={place} title={PLACES[place].label}>
        <div class="opening">
          <Blank icon="lock" title="This is not available to you" detail={detail} />
        </div>
      </Shell>
    );
  }
  if (place === "settings") return <SettingsPage me={me} onChange={remote.reload} />;
  return <ChatPage key={place} me={me} kind={place} />;
}
