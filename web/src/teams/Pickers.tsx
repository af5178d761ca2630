import { useGet } from "~/api/query.ts";
import { Input, Select } from "~/ui/index.ts";
import { t } from "./text.ts";

const NATIVE = "native";

type RuntimeProps = { label: string; value: string; onChange: (runtime: string) => void; unset?: string };

/** `unset` names the choice of none. */
export function RuntimePicker({ unset, ...select }: RuntimeProps) {
  const { runtimes } = useGet("/api/choices");
  const chosen = runtimes.find(({ name }) => name === select.value);
  return (
    <Select {...select} hint={chosen?.refusal}>
      {unset && <option value="">{unset}</option>}
      {select.value && !chosen && <option>{select.value}</option>}
      {runtimes.map(({ name, refusal }) => (
        <option key={name} value={name}>
          {refusal ? t.unavailable(name) : name}
        </option>
      ))}
    </Select>
  );
}

export type Engine = { runtime: string; model: string };

/** What runs an agent. A program has models of its own, so its model is typed, and a new runtime clears it. */
export function EnginePicker({
  value: { runtime, model },
  onChange,
}: {
  value: Engine;
  onChange: (engine: Engine) => void;
}) {
  const { models } = useGet("/api/choices");
  const field = { label: t.model, value: model, onChange: (model: string) => onChange({ runtime, model }) };
  return (
    <div className="pair">
      <RuntimePicker label={t.runtime} value={runtime} onChange={(runtime) => onChange({ runtime, model: "" })} />
      {runtime === NATIVE ? (
        <Select {...field}>
          <option value="">{t.automatic}</option>
          {[...new Set([...models, model])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      ) : (
        <Input {...field} placeholder={t.automatic} />
      )}
    </div>
  );
}
