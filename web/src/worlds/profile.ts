/** A profile's values, as text and from it. */

import { t } from "./text.ts";
import type { Field, Member, Value } from "./types.ts";

export function spell(value: Value | undefined) {
  if (typeof value === "boolean") return value ? t.yes : t.no;
  return Array.isArray(value) ? value.join(", ") : String(value ?? "");
}

export const READERS: Record<Field["type"], (text: string) => Value> = {
  string: String,
  number: Number,
  boolean: (text) => text === t.yes,
  "string[]": (text) => text.split(/\s*[,，、]\s*/).filter(Boolean),
};

export const factsOf = (profile: Member["profileSummary"]) =>
  profile.map(({ label, value }): [string, string] => [label, spell(value)]);
