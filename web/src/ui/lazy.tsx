// Heavy code is fetched when it is first needed.
import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { t } from "../words/words";
import { Await, useRemote } from "./remote";

/** A component that shows a spinner until its code has come. */
export function lazy<P extends object>(load: () => Promise<ComponentType<P>>) {
  const fetchCode = () =>
    load().catch(() => {
      throw new Error(t("This part did not load. Reload the page."));
    });
  return (props: P) => {
    const remote = useRemote(async () => ({ View: await fetchCode() }), []);
    return <Await remote={remote}>{({ View }) => <View {...props} />}</Await>;
  };
}

/** A hook for a module that improves on something plain: undefined until it comes, null if it cannot. */
export function onDemand<Module>(load: () => Promise<Module>) {
  const loaded = signal<Module | null | undefined>(undefined);
  const fetchCode = async () => {
    loaded.value = await load().catch(() => null);
  };
  return function useModule(wanted: boolean) {
    useLayoutEffect(() => {
      if (wanted && !loaded.value) void fetchCode();
    }, [wanted]);
    return loaded.value;
  };
}
