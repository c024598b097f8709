import { useMemo, useState } from "preact/hooks";
import { Shelf } from "../state/shelf";
import { useClient } from "./remote";

const shelf = new Shelf("frontdesk", "sessionStorage");

/** The state of a form that is not sent yet. It waits in this tab until it is set to null. */
export function useKept<T>(name: string): [T | null, (value: T | null) => void] {
  const user = useClient().actsFor?.user ?? "";
  const own = useMemo(() => shelf.within(user, "form"), [user]);
  const [value, setValue] = useState(() => own.get<T>(name));
  const keep = (next: T | null) => {
    own.set(name, next);
    setValue(next);
  };
  return [value, keep];
}
