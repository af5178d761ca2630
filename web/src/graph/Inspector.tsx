import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from "react";
import { Feed } from "~/ui/conversation.tsx";
import { Boundary, common, IconButton } from "~/ui/index.ts";

type Props = {
  title: string;
  actions?: ReactNode;
  onClose?: () => void;
  /** It stays at its end as it grows. */
  followsEnd?: boolean;
  children: ReactNode;
};

/** A panel beside a graph, or under it on a phone. Both go in a `.stage`. One that can be closed takes the focus. */
export function Inspector({ title, actions, onClose, followsEnd, children }: Props) {
  const id = useId();
  const heading = useRef<HTMLHeadingElement>(null);
  const canClose = Boolean(onClose);
  useEffect(() => {
    if (!canClose) return;
    const opener = document.activeElement;
    heading.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, [canClose]);
  function onKeyDown({ key, nativeEvent }: KeyboardEvent) {
    // Escape also closes a sheet that was opened from here, and gives up a word in a Chinese input method.
    if (key === "Escape" && !nativeEvent.isComposing && !document.querySelector("dialog[open]")) onClose?.();
  }
  return (
    <aside className="inspector" aria-labelledby={id} onKeyDown={onKeyDown}>
      <header>
        <h2 id={id} ref={heading} tabIndex={-1}>
          {title}
        </h2>
        {actions}
        {onClose && <IconButton label={common.close} icon={X} onClick={onClose} />}
      </header>
      <Feed label={title} fromTop={!followsEnd}>
        <Boundary>{children}</Boundary>
      </Feed>
    </aside>
  );
}
