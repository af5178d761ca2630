import { useRef } from "react";
import { FaultBar } from "./FaultBar.tsx";
import type { Check, File } from "./file.ts";
import { t } from "./text.ts";

export function YamlView({ file, fault }: { file: File; fault: Check["fault"] | undefined }) {
  const area = useRef<HTMLTextAreaElement>(null);
  const lines = file.text.split("\n");

  function select(line: number) {
    const end = lines.slice(0, line).join("\n").length;
    area.current?.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
    area.current?.focus();
  }

  return (
    <>
      <div className="yaml mono">
        <div className="lines">
          <pre aria-hidden>{lines.map((_, place) => place + 1).join("\n")}</pre>
          {fault && <mark style={{ top: `calc(${fault.line - 1}lh + 12px)` }} />}
          <textarea
            ref={area}
            aria-label={t.yaml}
            value={file.text}
            // Each line that is typed is one step to undo.
            onChange={({ target: { value } }) => file.write(value, `${value.split("\n").length} lines`)}
            wrap="off"
            spellCheck={false}
            autoCapitalize="off"
            autoCorrect="off"
          />
        </div>
      </div>
      <FaultBar fault={fault} onShow={({ line }) => select(line)} />
    </>
  );
}
