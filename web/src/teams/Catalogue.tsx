import { Plus, SearchX } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { useGet } from "~/api/query.ts";
import { href } from "~/route.ts";
import { Avatar, Button, Empty, Page, SearchBox, Segments } from "~/ui/index.ts";
import { t } from "./text.ts";

export function Catalogue() {
  return (
    <Page title={t.catalogue} back={href("teams")}>
      <Templates />
    </Page>
  );
}

function Templates() {
  const [words, setWords] = useState("");
  const [category, setCategory] = useState("");
  const categories = useGet("/api/template-categories").map(({ id, name }) => [id, name]);
  // Deferred, so that the last results stay until the next have come.
  const found = useGet("/api/templates", { query: { q: useDeferredValue(words.trim()) } });
  const templates = found.filter((template) => !category || template.category === category);
  return (
    <>
      <div className="section">
        <SearchBox label={t.searchTemplates} value={words} onChange={setWords} />
        <Segments
          chips
          label={t.category}
          options={{ "": t.all, ...Object.fromEntries(categories) }}
          value={category}
          onChange={setCategory}
        />
      </div>
      {templates.length ? (
        <div className="grid">
          {templates.map(({ name, title, description, emoji, agents }) => (
            <a key={name} className="card tile" href={href("teams", "new", name)}>
              <Avatar name={title}>{emoji}</Avatar>
              <div>
                <h3>{title}</h3>
                <p className="note">{t.size(agents.length)}</p>
              </div>
              <p className="muted">{description}</p>
            </a>
          ))}
        </div>
      ) : (
        <Empty icon={SearchX} title={t.noMatch}>
          {t.noMatchHelp}
        </Empty>
      )}
      <Button icon={Plus} href={href("teams", "new", "blank")}>
        {t.blank}
      </Button>
    </>
  );
}
