import type { HistoryPage } from "../surfaces/surface";
import type { Figure, SliceRead } from "../types";

/** Finds the read that a figure is tied to, where the figure's own reply does not hold it. */
export type Recall = (figure: Figure) => Promise<SliceRead | undefined>;

/** Looks for an earlier turn's read in `page`, and then in the pages before it. */
export async function findRead(
  figure: Figure,
  page: HistoryPage,
  older: (cursor: string) => Promise<HistoryPage>,
): Promise<SliceRead | undefined> {
  if (!figure.runId) return undefined;
  const turn = page.messages.filter(({ runId }) => runId === figure.runId);
  const read = turn.flatMap(({ reads }) => reads).find(({ readId }) => readId === figure.readId);
  return read || !page.older ? read : findRead(figure, await older(page.older), older);
}
