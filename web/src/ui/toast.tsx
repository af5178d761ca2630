import { CircleAlert, CircleCheck } from "lucide-react";
import { createPortal } from "react-dom";
import { signal, useSignal } from "~/signal.ts";

const shown = signal<{ id: number; message: string; tone: "success" | "danger" } | null>(null);
/** The open dialogs. All outside the last is inert, so a screen reader would not hear of a toast there. */
export const dialogs = signal<HTMLElement[]>([]);
let timer = 0;

/** Shows a passing message in place of the last. A failure stays longer, as it has more to read. */
export function toast(message: string, tone: "success" | "danger" = "success") {
  clearTimeout(timer);
  timer = window.setTimeout(() => shown.set(null), tone === "danger" ? 8000 : 2500);
  shown.set({ id: timer, message, tone });
}

// As a popover, it is not clipped by the dialog that it is in. That dialog may have just gone.
const raise = (element: HTMLElement | null) => void (element?.isConnected && element.showPopover?.());

export function Toasts() {
  const toast = useSignal(shown);
  const host = useSignal(dialogs).at(-1) ?? document.body;
  return createPortal(
    <div role="status">
      {toast && (
        <div
          key={toast.id}
          ref={raise}
          popover="manual"
          role={toast.tone === "danger" ? "alert" : undefined}
          className={`toast ${toast.tone}`}
        >
          {toast.tone === "danger" ? <CircleAlert /> : <CircleCheck />}
          {toast.message}
        </div>
      )}
    </div>,
    host,
  );
}
