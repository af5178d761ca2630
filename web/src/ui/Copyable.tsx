import { Copy } from "lucide-react";
import { useAction } from "~/api/query.ts";
import { IconButton } from "./button.tsx";
import { Input } from "./field.tsx";
import { common } from "./text.ts";

export function Copyable({ label, value }: { label: string; value: string }) {
  const copy = useAction(() => navigator.clipboard.writeText(value), common.copied);
  return (
    <div className="inline">
      <Input label={label} value={value} readOnly className="mono" onFocus={({ target }) => target.select()} />
      <IconButton kind="plain" label={common.copy} icon={Copy} onClick={() => copy.run()} />
    </div>
  );
}
