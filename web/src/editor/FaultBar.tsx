import { CircleAlert } from "lucide-react";
import type { Check } from "./file.ts";
import { t } from "./text.ts";

type Fault = NonNullable<Check["fault"]>;

/** What the gateway finds wrong. A tap goes to the place. */
export function FaultBar({ fault, onShow }: { fault: Fault | null | undefined; onShow: (fault: Fault) => void }) {
  return (
    <div className="fault" role="status">
      {fault && (
        <button type="button" onClick={() => onShow(fault)}>
          <CircleAlert />
          <span>
            <strong>{t.line(fault.line)}</strong> · {fault.message}
          </span>
        </button>
      )}
    </div>
  );
}
