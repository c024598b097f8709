import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Await, useRemote } from "../ui/remote";

interface Props<Page> {
  /** Fetches the page at a cursor; none gives the newest. */
  load(cursor?: string): Promise<Page>;
  /** The cursor of the next older page. */
  older(page: Page): string | null;
  children(page: Page, reload: () => Promise<void>): ComponentChildren;
}

/** One page at a time of a list that may be very long. */
export function Paged<Page>({ load, older, children }: Props<Page>) {
  const [trail, setTrail] = useState<string[]>([]);
  const remote = useRemote(async () => ({ trail, page: await load(trail.at(-1)) }), [trail]);
  return (
    <Await remote={remote}>
      {({ page, trail: shown }) => {
        const next = older(page);
        return (
          <>
            {children(page, remote.reload)}
            {(next || shown.length > 0) && (
              <div class="row end">
                <button
                  type="button"
                  class="button small"
                  disabled={!shown.length}
                  onClick={() => setTrail(shown.slice(0, -1))}
                >
                  Newer
                </button>
                <button
                  type="button"
                  class="button small"
                  disabled={!next}
                  onClick={() => next && setTrail([...shown, next])}
                >
                  Older
                </button>
              </div>
            )}
          </>
        );
      }}
    </Await>
  );
}
