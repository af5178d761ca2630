/** Spending, summed as the charts need it. */

const DAY_MS = 86_400_000;

export type Share = { id: string; name: string; cost: number };

export const sum = <T>(rows: T[], amount: (row: T) => number) => rows.reduce((total, row) => total + amount(row), 0);

/** The last `count` days in UTC, oldest first, as `2027-01-31`. */
export function lastDays(count: number, now = Date.now()) {
  return Array.from({ length: count }, (_, day) =>
    new Date(now - (count - 1 - day) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** A round number that is not below the amount: the top of an axis. */
export function roundUp(amount: number) {
  if (amount <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(amount));
  return power * ([1, 2, 3, 4, 6, 8].find((factor) => factor * power >= amount) ?? 10);
}
