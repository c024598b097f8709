/** A user by name. The id stays beside it, since two people can share a name. */
export function Person({ id, name }: { id: string; name?: string | null }) {
  return (
    <span class="person">
      {name ?? id}
      {name && name !== id && <small>{id}</small>}
    </span>
  );
}
