import type { HistoryPage } from "../surfaces/surface";
import type { SliceRead } from "../types";

/** Finds an earlier turn's read in `page`, or else in the pages before it. */
export async function findRead(
  runId: string,
  readId: string,
  page: HistoryPage,
  older: (cursor: string) => Promise<HistoryPage>,
): Promise<SliceRead | undefined> {
  const turn = page.messages.filter((message) => message.runId === runId);
  const read = turn.flatMap(({ reads }) => reads).find((other) => other.readId === readId);
  return read || !page.older ? read : findRead(runId, readId, await older(page.older), older);
}
