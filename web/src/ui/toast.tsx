import { CircleAlert, CircleCheck } from "lucide-react";
import { signal, useSignal } from "~/signal.ts";

const shown = signal<{ id: number; message: string; tone: "success" | "danger" } | null>(null);
let timer = 0;

/** Shows a passing message in place of the last. A failure stays longer, as it has more to read. */
export function toast(message: string, tone: "success" | "danger" = "success") {
  clearTimeout(timer);
  timer = window.setTimeout(() => shown.set(null), tone === "danger" ? 8000 : 2500);
  shown.set({ id: timer, message, tone });
}

// Only a popover can lie above an open dialog.
const raise = (element: HTMLElement | null) => element?.showPopover?.();

export function Toasts() {
  const toast = useSignal(shown);
  return (
    <div role="status">
      {toast && (
        <div key={toast.id} ref={raise} popover="manual" className={`toast ${toast.tone}`}>
          {toast.tone === "danger" ? <CircleAlert /> : <CircleCheck />}
          {toast.message}
        </div>
      )}
    </div>
  );
}
