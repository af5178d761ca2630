import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type Labelled = { label: string; hint?: ReactNode; error?: string };
type Control<Tag extends "input" | "textarea" | "select"> = Labelled &
  Omit<ComponentProps<Tag>, "onChange"> & { onChange?: (value: string) => void };

type Wiring = { id: string; "aria-describedby"?: string; "aria-invalid"?: true };

function Field({ label, hint, error, children }: Labelled & { children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": error ? true : undefined })}
      {note && (
        <p id={`${id}-note`} className={error ? "note error" : "note"}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ label, hint, error, onChange, ...rest }: Control<"input">) {
  return (
    <Field {...{ label, hint, error }}>
      {(wiring) => (
        <input autoComplete="off" {...wiring} {...rest} onChange={(event) => onChange?.(event.target.value)} />
      )}
    </Field>
  );
}

export function TextArea({ label, hint, error, onChange, ...rest }: Control<"textarea">) {
  return (
    <Field {...{ label, hint, error }}>
      {(wiring) => <textarea rows={4} {...wiring} {...rest} onChange={(event) => onChange?.(event.target.value)} />}
    </Field>
  );
}

export function Select({ label, hint, error, onChange, ...rest }: Control<"select">) {
  return (
    <Field {...{ label, hint, error }}>
      {(wiring) => <select {...wiring} {...rest} onChange={(event) => onChange?.(event.target.value)} />}
    </Field>
  );
}

type SwitchProps = { label: string; hint?: string; checked: boolean; onChange: (checked: boolean) => void };

export function Switch({ label, hint, checked, onChange }: SwitchProps) {
  return (
    <label className="switch">
      <span>
        {label}
        {hint && <span className="note">{hint}</span>}
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-checked={checked}
        checked={checked}
        onChange={() => onChange(!checked)}
      />
    </label>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

/** A column of fields that is submitted without leaving the page. */
export function Form({ onSubmit, ...rest }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  return (
    <form
      className="stack"
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      }}
    />
  );
}
