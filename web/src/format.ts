import { locale, text } from "./text.ts";

const t = text({ justNow: "just now" }, { justNow: "刚刚" });

/** Cents, or for less than that, two significant digits: a model call often costs a fraction of a cent. */
export function dollars(amount: number) {
  const digits = amount > 0 && amount < 0.1 ? { maximumSignificantDigits: 2 } : {};
  const style = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  return amount.toLocaleString(locale, { ...style, ...digits });
}

/** The facts that there are, on one line. */
export function facts(...each: (string | false | 0 | null | undefined)[]) {
  return each.filter(Boolean).join(" · ");
}

export function listed(names: string[]) {
  return new Intl.ListFormat(locale, { style: "narrow" }).format(names);
}

/** 12.3K */
export function compact(number: number) {
  return number.toLocaleString(locale, { notation: "compact", maximumFractionDigits: 1 });
}

/** 4.2s, 3:07 */
export function duration(seconds: number) {
  if (seconds < 60) return `${Number(seconds.toFixed(1))}s`;
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** An instant as the API gives it: seconds since 1970, or RFC 3339. */
export type Instant = number | string;

function date(instant: Instant) {
  return new Date(typeof instant === "number" ? instant * 1000 : instant);
}

export function dateTime(instant: Instant) {
  return date(instant).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

const units = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** "5 min. ago", "tomorrow", "just now". */
export function relative(instant: Instant) {
  const seconds = (date(instant).getTime() - Date.now()) / 1000;
  const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
  const unit = units.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? format.format(Math.round(seconds / unit[1]), unit[0]) : t.justNow;
}

export function size(bytes: number) {
  const [unit, length] = bytes >= 1e6 ? ["MB", 1e6] : bytes >= 1e3 ? ["KB", 1e3] : ["B", 1];
  return `${Number((bytes / length).toFixed(1))} ${unit}`;
}
