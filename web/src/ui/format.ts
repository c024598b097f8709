const DAY_MS = 86_400_000;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayAndClock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const decimal = new Intl.NumberFormat(undefined, { maximumFractionDigits: 20 });

export const formatNumber = (value: number) => decimal.format(value);
export const formatMoment = (iso: string) => dayAndClock.format(new Date(iso));

/** The time alone for today, and the date with it otherwise. */
export function formatTime(iso: string): string {
  return daysAgo(iso) === 0 ? clock.format(new Date(iso)) : formatMoment(iso);
}

export function formatBytes(count: number): string {
  const power = count < 1024 ? 0 : count < 1024 ** 2 ? 1 : 2;
  return `${formatNumber(Number((count / 1024 ** power).toFixed(1)))} ${["B", "KB", "MB"][power]}`;
}

/** The heading that a conversation is listed under. */
export function period(iso: string | null): string {
  const days = iso ? daysAgo(iso) : Number.POSITIVE_INFINITY;
  if (days <= 0) return "Today";
  if (days === 1) return "Yesterday";
  return days <= 7 ? "Previous 7 days" : "Earlier";
}

function daysAgo(iso: string): number {
  const midnight = (moment: Date) => moment.setHours(0, 0, 0, 0);
  return Math.round((midnight(new Date()) - midnight(new Date(iso))) / DAY_MS);
}

/** "net_sales" and "netSales" become "Net sales". A name that has its own capitals keeps them. */
export function humanize(name: string): string {
  const words = name
    .replace(/_/g, " ")
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function exportName(title: string, format: "markdown" | "json"): string {
  return `${[...title].slice(0, 60).join("")}.${format === "json" ? "json" : "md"}`;
}
