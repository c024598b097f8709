import { useState } from "preact/hooks";
import { path } from "../net/client";
import type { Erased, UserList } from "../types";
import { FormDialog } from "../ui/Dialog";
import { formatNumber } from "../ui/format";
import { Grid } from "../ui/Grid";
import { IconButton } from "../ui/Icon";
import { Blank, Hint } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { SearchBox } from "../ui/SearchBox";
import { msg, t } from "../words/words";
import { Person } from "./Person";
import type { Someone } from "./UserFilter";

const MOST_LISTED = 50;

/** The team's users, each of whom can be erased. */
export function Users() {
  const client = useClient();
  const [q, setQ] = useState("");
  const [erasing, setErasing] = useState<Someone | null>(null);
  const [outcome, setOutcome] = useState<{ name: string; erased: Erased } | null>(null);
  const remote = useRemote(
    () => client.get<UserList>("api/admin/users", { q, limit: MOST_LISTED }),
    [q],
  );
  const erase = async ({ id, name }: Someone) => {
    const erased = await client.call<Erased>("DELETE", path`api/admin/users/${id}`);
    setOutcome({ name: name ?? id, erased });
    await remote.reload();
  };
  return (
    <div class="stack">
      <SearchBox label={t("Search users")} onSearch={setQ} />
      {outcome && <Outcome {...outcome} />}
      <Await remote={remote}>
        {({ users }) => (
          <>
            <Grid
              label={t("Users")}
              rows={users}
              right={["Actions"]}
              empty={<Blank icon="search" title={t("Nobody was found")} />}
              columns={{
                [msg("User")]: (user) => <Person {...user} />,
                [msg("Actions")]: (user) => (
                  <IconButton
                    icon="trash"
                    label={t("Erase {name}", { name: user.name ?? user.id })}
                    onClick={() => setErasing(user)}
                  />
                ),
              }}
            />
            {users.length >= MOST_LISTED && <p class="notice">{t("Search to find others.")}</p>}
          </>
        )}
      </Await>
      {erasing && (
        <FormDialog
          title={t("Erase {name}", { name: erasing.name ?? erasing.id })}
          verb={t("Erase")}
          danger
          onClose={() => setErasing(null)}
          onSubmit={() => erase(erasing)}
        >
          <p>
            {t(
              "Their conversations, files, ratings and the arguments of their reads are removed for good. Their chats with agents stay on the gateway.",
            )}
          </p>
          <label class="field">
            <span>
              <Hint text={t("Type {id} to confirm", { id: `\`${erasing.id}\`` })} />
            </span>
            <input required autocomplete="off" spellcheck={false} pattern={exactly(erasing.id)} />
          </label>
        </FormDialog>
      )}
    </div>
  );
}

/** A pattern that only `text` matches. */
const exactly = (text: string) =>
  [...text].map((letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`).join("");

function Outcome({ name, erased }: { name: string; erased: Erased }) {
  const facts = {
    [msg("Conversations")]: formatNumber(erased.conversations),
    [msg("Files")]: formatNumber(erased.files),
    [msg("Still on the gateway")]: erased.gatewaySessions.join("\n") || t("None"),
  };
  return (
    <section class="fold" role="alert">
      <p class="fold-head">
        <strong>{t("{name} was erased.", { name })}</strong>
      </p>
      <dl class="facts">
        {Object.entries(facts).map(([label, value]) => (
          <div key={label}>
            <dt>{t(label)}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
