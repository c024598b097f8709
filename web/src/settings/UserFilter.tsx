import type { UserList } from "../types";
import { useClient, useRemote } from "../ui/remote";
import { t } from "../words/words";

const MOST_LISTED = 200;

export type Someone = UserList["users"][number];

interface Props {
  chosen: Someone | null;
  onChoose(user: Someone | null): void;
  /** False where the team's users cannot be fetched, and one is chosen from a row instead. */
  listed: boolean;
}

export function UserFilter({ chosen, onChoose, listed }: Props) {
  const client = useClient();
  const { value } = useRemote(
    async () => (listed ? client.get<UserList>("api/admin/users", { limit: MOST_LISTED }) : null),
    [],
  );
  const others = value?.users ?? [];
  const users = !chosen || others.some(({ id }) => id === chosen.id) ? others : [chosen, ...others];
  if (!users.length) return null;
  return (
    <select
      aria-label={t("User")}
      value={chosen?.id ?? ""}
      onChange={({ currentTarget }) =>
        onChoose(users.find(({ id }) => id === currentTarget.value) ?? null)
      }
    >
      <option value="">{t("Everyone")}</option>
      {users.map(({ id, name }) => (
        <option key={id} value={id}>
          {name && name !== id ? `${name} (${id})` : id}
        </option>
      ))}
    </select>
  );
}
