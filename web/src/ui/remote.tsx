import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { type Client, explain } from "../net/client";
import { coalesce } from "../state/coalesce";
import { Loading, Problem, RetryButton } from "./Notice";
import { attempt } from "./Toast";

export const ClientContext = createContext<Client | null>(null);

export function useClient(): Client {
  const client = useContext(ClientContext);
  if (!client) throw new Error("No ClientContext is above this component.");
  return client;
}

export interface Remote<T> {
  value?: T;
  problem?: string;
  reload(): Promise<void>;
}

/** Fetches when `inputs` change. The last value stays until the next one comes. */
export function useRemote<T>(fetcher: () => Promise<T>, inputs: unknown[]): Remote<T> {
  const [state, setState] = useState<Omit<Remote<T>, "reload">>({});
  const task = useMemo(() => {
    const load = async () => {
      const next = await fetcher().then(
        (value) => ({ value, problem: undefined }),
        (error) => ({ problem: explain(error) }),
      );
      if (task.current) setState((last) => ({ ...last, ...next }));
    };
    const task = { current: true, reload: coalesce(load) };
    return task;
  }, inputs);
  useEffect(() => {
    void task.reload();
    return () => {
      task.current = false;
    };
  }, [task]);
  return { ...state, reload: task.reload };
}

export function Await<T>(props: { remote: Remote<T>; children(value: T): ComponentChildren }) {
  const { value, problem, reload } = props.remote;
  if (problem) {
    return (
      <Problem message={problem}>
        <RetryButton onClick={reload} />
      </Problem>
    );
  }
  return value === undefined ? <Loading /> : props.children(value);
}

/** Saves through `fetch`, since a plain link cannot carry a bearer token. */
export function download(client: Client, route: string, name?: string): void {
  const save = async () => {
    const file = await client.file(route);
    const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name ?? file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  attempt(save());
}
