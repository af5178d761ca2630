/** Labelled values, one under another. Those that are empty are left out. */
export function Facts({ facts }: { facts: [label: string, value: string | null | undefined][] }) {
  return (
    <dl className="card stack">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt className="note">{label}</dt>
            <dd className="verbatim">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
