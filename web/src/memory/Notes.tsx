import { useSuspenseQuery } from "@tanstack/react-query";
import { Eraser, SearchX } from "lucide-react";
import { useState } from "react";
import { ApiError, answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { read, write } from "~/files/files.ts";
import { Document } from "~/ui/Document.tsx";
import { Boundary, Button, confirm, Empty, Form, SearchBox, Section, toast } from "~/ui/index.ts";
import { FileList } from "./Files.tsx";
import { t } from "./text.ts";

/** The note that is in every prompt. */
const MAIN = "MEMORY.md";

type Search = { query: string; found: { source: string; text: string }[] };

export function Notes() {
  const [typed, setTyped] = useState("");
  const [last, setLast] = useState<Search>();
  // Not a query, which would be repeated unasked: a search can cost a call to the embedding model.
  const search = useAction(async (query: string) => {
    setLast({ query, found: await answer(api.POST("/api/memory/search", { body: { query } })) });
  });
  function type(words: string) {
    setTyped(words);
    if (!words) setLast(undefined);
  }
  return (
    <>
      <Form onSubmit={() => typed.trim() && search.run(typed.trim())}>
        <SearchBox label={t.search} value={typed} onChange={type} />
      </Form>
      <Boundary>{last ? <Found {...last} onForgotten={() => type("")} /> : <All />}</Boundary>
    </>
  );
}

function All() {
  const notes = useGet("/api/files").filter((file) => file.is_note);
  const main = useSuspenseQuery({ queryKey: ["/api/file", MAIN, "text"], queryFn: () => readNote(MAIN) }).data;
  const others = notes.filter(({ path }) => path !== MAIN);
  return (
    <>
      <Document title={t.remembered} content={main} hint={t.noNotesHelp} onSave={(content) => write(MAIN, content)} />
      {others.length > 0 && (
        <Section title={t.otherNotes}>
          <FileList files={others} />
        </Section>
      )}
    </>
  );
}

/** A note that has never been written is empty. */
async function readNote(path: string) {
  try {
    return await (await read(path)).text();
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return "";
    throw error;
  }
}

function Found({ query, found, onForgotten }: Search & { onForgotten: () => void }) {
  const forget = useAction(async () => {
    const ask = (erase: boolean) => answer(api.POST("/api/memory/forget", { body: { words: query, erase } }));
    const { lines, exchanges } = await ask(false);
    if (!lines && !exchanges) throw new Error(t.nothingToForget);
    if (!(await confirm({ title: t.forget(query), body: t.forgetCount(lines, exchanges), action: t.forgetAction })))
      return;
    await ask(true);
    toast(t.forgotten);
    onForgotten();
  });
  if (!found.length)
    return (
      <Empty icon={SearchX} title={t.noMatch}>
        {t.noMatchHelp}
      </Empty>
    );
  return (
    <>
      {found.map(({ source, text }) => (
        <div key={source + text} className="card">
          <p className="note">{source}</p>
          <p className="verbatim">{text}</p>
        </div>
      ))}
      <div className="actions">
        <Button kind="danger" icon={Eraser} busy={forget.busy} onClick={() => forget.run()}>
          {t.forgetAction}
        </Button>
      </div>
    </>
  );
}
