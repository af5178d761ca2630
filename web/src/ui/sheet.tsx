import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { signal, useSignal } from "~/signal.ts";
import { Button, IconButton } from "./button.tsx";
import { Boundary } from "./state.tsx";
import { common } from "./text.ts";
import { dialogs } from "./toast.tsx";

type Props = { title: string; onClose: () => void; wide?: boolean; children: ReactNode };

/** A modal dialog, open for as long as it is rendered. On a phone it rises from the bottom, within a thumb's reach. */
export function Sheet({ title, onClose, wide, children }: Props) {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  // Selecting text can end on the backdrop, which must not throw the form away.
  const isOnBackdrop = useRef(false);
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    // Not the close button, and on a phone no field either, whose keyboard would cover the sheet.
    const field = matchMedia("(pointer: fine)").matches && dialog.querySelector<HTMLElement>("[required]");
    (field || dialog).focus();
    dialogs.set([...dialogs.get(), dialog]);
    return () => {
      dialogs.set(dialogs.get().filter((other) => other !== dialog));
      // Closing, unlike mere removal, gives the focus back to what opened it.
      dialog.close();
    };
  }, []);
  return createPortal(
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and its key is Escape, which cancels.
    <dialog
      ref={ref}
      tabIndex={-1}
      className={wide ? "sheet wide" : "sheet"}
      aria-labelledby={id}
      onCancel={(event) => event.target === ref.current && onClose()}
      onPointerDown={(event) => {
        isOnBackdrop.current = event.target === ref.current;
      }}
      onClick={(event) => isOnBackdrop.current && event.target === ref.current && onClose()}
    >
      <header>
        <h2 id={id}>{title}</h2>
        <IconButton label={common.close} icon={X} onClick={onClose} />
      </header>
      <div className="stack">
        <Boundary>{children}</Boundary>
      </div>
    </dialog>,
    document.body,
  );
}

type Question = { title: string; body?: string; action: string };
const asked = signal<(Question & { resolve: (yes: boolean) => void }) | null>(null);

/** Asks before something that cannot be undone. */
export function confirm(question: Question) {
  return new Promise<boolean>((resolve) => asked.set({ ...question, resolve }));
}

/** Asks before a text is saved over changes that its writer has not seen. */
export function confirmOverwrite() {
  return confirm({ title: common.changedElsewhere, body: common.changedElsewhereBody, action: common.replace });
}

export function Confirmation() {
  const question = useSignal(asked);
  if (!question) return null;
  const reply = (yes: boolean) => () => {
    asked.set(null);
    question.resolve(yes);
  };
  return (
    <Sheet title={question.title} onClose={reply(false)}>
      {question.body && <p className="muted">{question.body}</p>}
      <div className="actions">
        <Button onClick={reply(false)}>{common.cancel}</Button>
        <Button kind="danger" onClick={reply(true)}>
          {question.action}
        </Button>
      </div>
    </Sheet>
  );
}
