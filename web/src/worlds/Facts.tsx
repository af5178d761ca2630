import { t } from "./text.ts";
import type { Value } from "./types.ts";

export function spell(value: Value) {
  if (typeof value === "boolean") return value ? t.yes : t.no;
  return Array.isArray(value) ? value.join(", ") : String(value);
}

/** A profile's answers, or a world's rules. */
export function Facts({ facts }: { facts: { label: string; value: Value }[] }) {
  return (
    <dl className="card stack">
      {facts.map(({ label, value }) => (
        <div key={label}>
          <dt className="note">{label}</dt>
          <dd className="verbatim">{spell(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
