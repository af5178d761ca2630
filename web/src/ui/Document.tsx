import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "~/api/query.ts";
import { Button, common, confirmOverwrite, Form, Section, TextArea } from "./index.ts";
import { Markdown } from "./Markdown.tsx";

type Props = {
  title: string;
  content: string;
  /** Says what belongs here, while nothing is. */
  hint: string;
  onSave: (content: string) => Promise<unknown>;
  /** Shows the content, if it is not Markdown. */
  children?: ReactNode;
};

/** A text that is read, and edited in place. What is being typed is never replaced by a live update. */
export function Document({ title, content, hint, onSave, children }: Props) {
  const [draft, setDraft] = useState<string | null>(null);
  const [base, setBase] = useState(content);
  const save = useAction(onSave, common.saved);
  const close = () => setDraft(null);
  const open = () => {
    setBase(content);
    setDraft(content);
  };
  const submit = async (text: string) => {
    if (content === base || (await confirmOverwrite())) save.run(text, { onSuccess: close });
  };
  const edit = (
    <Button small kind="quiet" icon={Pencil} aria-label={`${common.edit}: ${title}`} onClick={open}>
      {common.edit}
    </Button>
  );
  return draft === null ? (
    <Section title={title} action={edit}>
      <div className="card">
        {content.trim() ? (children ?? <Markdown text={content} />) : <p className="muted">{hint}</p>}
      </div>
    </Section>
  ) : (
    <Form onSubmit={() => submit(draft)}>
      <TextArea label={title} className="mono" rows={12} autoFocus value={draft} onChange={setDraft} />
      <div className="actions">
        <Button onClick={close}>{common.cancel}</Button>
        <Button kind="primary" type="submit" busy={save.busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}
