import { useQuery } from "@tanstack/react-query";
import { FileText, Trash2, Wrench } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { drafts } from "~/api/live.ts";
import { usePages } from "~/api/pages.ts";
import { type Got, get, useAction } from "~/api/query.ts";
import { FileSheet } from "~/files/FileSheet.tsx";
import { nameOf } from "~/files/files.ts";
import { go, href } from "~/route.ts";
import { useSignal } from "~/signal.ts";
import { Bubble, Feed, Writing } from "~/ui/conversation.tsx";
import { Badge, Button, common, confirm, IconButton, Page } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { MessageBox } from "./MessageBox.tsx";
import { t } from "./text.ts";

type Turn = Got<"/api/sessions/{id}">["turns"][number];

export function Session({ id }: { id: string }) {
  const title = useQuery(get("/api/sessions")).data?.find((session) => session.id === id)?.opening;
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteSession, body: t.deleteHelp, action: common.delete }))) return;
    await api.DELETE("/api/sessions/{id}", { params: { path: { id } } });
    go(href("chat"), { replace: true });
  });
  const actions = <IconButton label={common.delete} icon={Trash2} onClick={() => remove.run()} />;
  return (
    <Page fill title={title || t.untitled} back={href("chat")} actions={actions}>
      <Transcript id={id} />
    </Page>
  );
}

function Transcript({ id }: { id: string }) {
  const path = { id };
  const { pages, earlier } = usePages(["/api/sessions/{id}", id], (before) =>
    answer(api.GET("/api/sessions/{id}", { params: { path, query: { before } } })),
  );
  const turns = pages.toReversed().flatMap((page) => page.turns);
  const stop = useAction(() => api.POST("/api/sessions/{id}/stop", { params: { path } }));
  return (
    <>
      <Feed label={t.messages}>
        {earlier && (
          <Button kind="quiet" onClick={earlier}>
            {common.earlier}
          </Button>
        )}
        <div className="turns" role="log">
          {turns.map((turn) => (
            <Exchange key={turn.id} turn={turn} />
          ))}
        </div>
      </Feed>
      <MessageBox
        session={id}
        label={t.message}
        onStop={turns.some((turn) => turn.is_pending) ? () => stop.run() : undefined}
      />
    </>
  );
}

function Exchange({ turn }: { turn: Turn }) {
  return (
    <>
      <div className="asked">
        <Files paths={turn.attached} />
        {turn.question && <Bubble>{turn.question}</Bubble>}
      </div>
      <div className="answered">
        {turn.is_pending ? <Pending turn={turn.id} /> : turn.answer && <Markdown text={turn.answer} />}
        {turn.note && (
          <div className="notice">
            <Markdown text={turn.note} />
          </div>
        )}
        <Files paths={turn.made} />
        <div className="cluster">
          {[...new Set(turn.tools)].map((tool) => (
            <Badge key={tool}>
              <Wrench /> {tool}
            </Badge>
          ))}
          <span className="note">{turn.model}</span>
        </div>
      </div>
    </>
  );
}

function Pending({ turn }: { turn: string }) {
  return <Writing text={useSignal(drafts).find(({ run }) => run === turn)?.text} />;
}

function Files({ paths }: { paths: string[] }) {
  const [opened, setOpened] = useState<string>();
  if (!paths.length) return null;
  return (
    <div className="cluster files">
      {paths.map((path) => (
        <Button key={path} small icon={FileText} onClick={() => setOpened(path)}>
          <span>{nameOf(path)}</span>
        </Button>
      ))}
      {opened && <FileSheet path={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}
