import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Await, useRemote } from "../ui/remote";
import { t } from "../words/words";

interface Props<Page> {
  /** Fetches the page at a cursor; none gives the newest. */
  load(cursor?: string): Promise<Page>;
  /** The cursor of the next older page. */
  older(page: Page): string | null;
  /** How many rows the page has. */
  size(page: Page): number;
  children(page: Page, reload: () => Promise<void>): ComponentChildren;
}

/** One page at a time of a list that may be very long. */
export function Paged<Page>({ load, older, size, children }: Props<Page>) {
  const [trail, setTrail] = useState<string[]>([]);
  // Deleting a page's last row leaves it empty, and the one before it is shown instead.
  const reach = async (cursors: string[]): Promise<{ trail: string[]; page: Page }> => {
    const page = await load(cursors.at(-1));
    const emptied = cursors.length > 0 && !size(page) && !older(page);
    return emptied ? reach(cursors.slice(0, -1)) : { trail: cursors, page };
  };
  const remote = useRemote(() => reach(trail), [trail]);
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
                  {t("Newer")}
                </button>
                <button
                  type="button"
                  class="button small"
                  disabled={!next}
                  onClick={() => next && setTrail([...shown, next])}
                >
                  {t("Older")}
                </button>
              </div>
            )}
          </>
        );
      }}
    </Await>
  );
}
