import { CircleAlert, CircleCheck } from "lucide-react";
import { createPortal } from "react-dom";
import { signal, useSignal } from "~/signal.ts";

const shown = signal<{ id: number; message: string; tone: "success" | "danger" } | null>(null);
/** The open dialogs. All outside the last is dimmed and inert, so a toast is shown inside it. */
export const dialogs = signal<HTMLElement[]>([]);
let timer = 0;

/** Shows a passing message in place of the last. A failure stays longer, as it has more to read. */
export function toast(message: string, tone: "success" | "danger" = "success") {
  clearTimeout(timer);
  timer = window.setTimeout(() => shown.set(null), tone === "danger" ? 8000 : 2500);
  shown.set({ id: timer, message, tone });
}

export function Toasts() {
  const toast = useSignal(shown);
  const host = useSignal(dialogs).at(-1) ?? document.body;
  return createPortal(
    <div role="status">
      {toast && (
        <div key={toast.id} role={toast.tone === "danger" ? "alert" : undefined} className={`toast ${toast.tone}`}>
          {toast.tone === "danger" ? <CircleAlert /> : <CircleCheck />}
          {toast.message}
        </div>
      )}
    </div>,
    host,
  );
}
