/** Waits before the next attempt, longer after each failure, but not once the network is back. */
export function backoff(failures: number, longestMs = 8_000): Promise<void> {
  const delay = Math.min(300 * 2 ** failures, longestMs) * (0.75 + Math.random() / 2);
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      removeEventListener("online", wake);
      resolve();
    };
    const timer = setTimeout(wake, delay);
    addEventListener("online", wake);
  });
}
