import { computed } from "@preact/signals";
import { language, t } from "../words/words";

const DAY_MS = 86_400_000;

/** A formatter that follows the reader's language. */
export const inLocale = <T>(make: (locale?: string) => T) =>
  computed(() => make(language.value.locale));

const clock = inLocale((locale) => new Intl.DateTimeFormat(locale, { timeStyle: "short" }));
const dayAndClock = inLocale(
  (locale) => new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }),
);
const decimal = inLocale((locale) => new Intl.NumberFormat(locale, { maximumFractionDigits: 20 }));

const list = inLocale((locale) => new Intl.ListFormat(locale));

export const formatList = (items: string[]) => list.value.format(items);
export const formatNumber = (value: number) => decimal.value.format(value);
export const formatMoment = (iso: string) => dayAndClock.value.format(new Date(iso));

/** The time alone for today, and the date with it otherwise. */
export function formatTime(iso: string): string {
  return daysAgo(iso) === 0 ? clock.value.format(new Date(iso)) : formatMoment(iso);
}

export function formatBytes(count: number): string {
  const power = count < 1024 ? 0 : count < 1024 ** 2 ? 1 : 2;
  return `${formatNumber(Number((count / 1024 ** power).toFixed(1)))} ${["B", "KB", "MB"][power]}`;
}

/** The heading that a conversation is listed under. */
export function period(iso: string | null): string {
  const days = iso ? daysAgo(iso) : Number.POSITIVE_INFINITY;
  if (days <= 0) return t("Today");
  if (days === 1) return t("Yesterday");
  return days <= 7 ? t("Previous 7 days") : t("Earlier");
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
