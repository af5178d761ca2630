import { useQueries } from "@tanstack/react-query";
import { Activity, Flag } from "lucide-react";
import { api } from "~/api/client.ts";
import { drafts } from "~/api/live.ts";
import { get, useAction, useGet } from "~/api/query.ts";
import { facts, relative } from "~/format.ts";
import { href } from "~/route.ts";
import { Controls } from "~/runs/Controls.tsx";
import { useSignal } from "~/signal.ts";
import { Bubble, Composer, Feed, Speech, Writing } from "~/ui/conversation.tsx";
import { Button, Empty } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { looksOf, type Team } from "./team.ts";
import { t } from "./text.ts";

const USER = "user";

export function TeamChat({ team }: { team: Team }) {
  const params = { path: { id: team.id } };
  const { messages, runs } = useGet("/api/teams/{id}/messages", params);
  const goals = useQueries({ queries: runs.map((id) => get("/api/runs/{id}", { path: { id } })) }).flatMap(
    ({ data }) => data ?? [],
  );
  const stop = useAction(() => api.POST("/api/teams/{id}/chat/stop", { params }));
  return (
    <>
      <Feed label={t.chat}>
        {messages.length === 0 && (
          <Empty icon={Flag} title={t.quiet}>
            {t.quietHelp}
          </Empty>
        )}
        <div className="stack" role="log">
          {messages.map(({ requestId, from, to, content, timestamp }) =>
            from === USER ? (
              <Bubble key={requestId}>{content}</Bubble>
            ) : (
              <Speech
                key={requestId}
                author={from}
                {...looksOf(team, from)}
                note={facts(to !== USER && to && t.to(to), relative(timestamp))}
              >
                <Markdown text={content} />
              </Speech>
            ),
          )}
        </div>
        <AtWork team={team} />
        {runs.map((id) => (
          <Button key={id} small kind="quiet" icon={Activity} href={href("runs", id)}>
            {t.follow}
          </Button>
        ))}
      </Feed>
      <div className="dock">
        {goals.map((run) => (
          <Controls key={run.id} run={run} />
        ))}
      </div>
      <Composer
        label={t.message}
        onSend={(message, entryId) => api.POST("/api/teams/{id}/chat", { params, body: { message, entryId } })}
        onStop={goals.some(({ can }) => can.includes("stop")) ? () => stop.run() : undefined}
      />
    </>
  );
}

function AtWork({ team }: { team: Team }) {
  const writing = useSignal(drafts).filter((draft) => draft.team === team.id);
  return team.members
    .filter((member) => member.isWorking)
    .map(({ id, name, emoji, tint, task }) => (
      <Speech key={id} author={name} emoji={emoji} tint={tint} note={task}>
        <Writing text={writing.find(({ agent }) => agent === id)?.text} />
      </Speech>
    ));
}
