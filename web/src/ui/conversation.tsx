import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { useAction } from "~/api/query.ts";
import { randomId } from "~/random.ts";
import { Avatar } from "./badge.tsx";
import { IconButton } from "./button.tsx";
import { Form } from "./field.tsx";
import { Markdown } from "./Markdown.tsx";
import { common } from "./text.ts";
import "./conversation.css";

/** A column that scrolls, and that stays at its end as it grows unless it is `fromTop`. */
export function Feed({ label, fromTop, children }: { label: string; fromTop?: boolean; children: ReactNode }) {
  return (
    <section className={fromTop ? "feed" : "feed from-end"} aria-label={label} tabIndex={0}>
      <div>{children}</div>
    </section>
  );
}

/** What the person said. */
export function Bubble({ children }: { children: ReactNode }) {
  return <div className="bubble verbatim">{children}</div>;
}

type SpeechProps = { author: string; emoji?: string; tint?: string | null; note?: ReactNode; children: ReactNode };

/** What an agent said, under its name. */
export function Speech({ author, emoji, tint, note, children }: SpeechProps) {
  return (
    <article className="speech">
      <Avatar name={author} tint={tint} size="small">
        {emoji}
      </Avatar>
      <header>
        <b>{author}</b> <span className="note">{note}</span>
      </header>
      <div>{children}</div>
    </article>
  );
}

/** Text that is still being written. A screen reader is spared each word of it. */
export function Writing({ text = "" }: { text?: string }) {
  return (
    <div aria-busy>
      {text && <Markdown text={text} />}
      <span className="dots" role="img" aria-label={common.writing}>
        <i />
        <i />
        <i />
      </span>
    </div>
  );
}

type ComposerProps = {
  label: string;
  /** If it fails, the text stays. It then comes again with the same key, since it may have arrived all the same. */
  onSend: (text: string, key: string) => Promise<unknown>;
  /** Given while there is something to stop. */
  onStop?: () => void;
  /** Something other than text is ready to go. */
  hasMore?: boolean;
  disabled?: boolean;
  above?: ReactNode;
  before?: ReactNode;
};

export function Composer({ label, onSend, onStop, hasMore, disabled, above, before }: ComposerProps) {
  const [text, setText] = useState("");
  const unconfirmed = useRef<{ text: string; key: string }>(undefined);
  const send = useAction(async (sent: string) => {
    if (unconfirmed.current?.text !== sent.trim()) unconfirmed.current = { text: sent.trim(), key: randomId(8) };
    await onSend(unconfirmed.current.text, unconfirmed.current.key);
    unconfirmed.current = undefined;
    // More may have been typed meanwhile.
    setText((now) => now.replace(sent, ""));
  });
  const hasContent = Boolean(text.trim() || hasMore);
  const submit = () => hasContent && !disabled && !send.busy && send.run(text);

  function onKeyDown(event: KeyboardEvent) {
    // Enter also picks a word in a Chinese input method, and is a phone's only way to start a line.
    const isPicking = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isPicking || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    submit();
  }

  return (
    <Form className="composer" onSubmit={submit}>
      {above}
      <div className="entry">
        {before}
        <textarea
          rows={1}
          aria-label={label}
          placeholder={label}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {onStop && !hasContent ? (
          <IconButton className="stop" label={common.stop} icon={Square} onClick={onStop} />
        ) : (
          <IconButton
            kind="primary"
            type="submit"
            label={common.send}
            icon={ArrowUp}
            busy={send.busy}
            disabled={!hasContent || disabled}
          />
        )}
      </div>
    </Form>
  );
}
