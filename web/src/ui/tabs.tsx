import { useId } from "react";

const reveal = (tab: HTMLElement | null) => void tab?.scrollIntoView({ block: "nearest", inline: "center" });

/** Links to the parts of one screen. */
export function Tabs({ label, tabs }: { label: string; tabs: { label: string; href: string; current: boolean }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ label, href, current }) => (
        <a key={href} href={href} aria-current={current ? "page" : undefined} ref={current ? reveal : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

type SegmentsProps<Value extends string> = {
  label: string;
  /** Each value's label. */
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
  /** For many choices: a row that scrolls. */
  chips?: boolean;
};

/** One choice among a few, all in sight. */
export function Segments<Value extends string>({ label, options, value, onChange, chips }: SegmentsProps<Value>) {
  const name = useId();
  return (
    <div className={chips ? "segments chips" : "segments"} role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </div>
  );
}
