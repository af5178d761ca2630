import { Sparkles } from "lucide-react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { dollars, duration, facts, relative } from "~/format.ts";
import { go, href } from "~/route.ts";
import { Bubble, Composer, Feed } from "~/ui/conversation.tsx";
import { Page, Tabs, toast } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { Controls } from "./Controls.tsx";
import { Posts } from "./Posts.tsx";
import { RunBadge } from "./RunBadge.tsx";
import { command, type Run, secondsBetween } from "./run.ts";
import { Steps } from "./Steps.tsx";
import { Timeline } from "./Timeline.tsx";
import { t } from "./text.ts";

const parts = [
  { path: "discussion", label: t.discussion, View: Discussion },
  { path: "steps", label: t.steps, View: Steps },
  { path: "timeline", label: t.timeline, View: Timeline },
] as const;

export function RunPage({ id, part }: { id: string; part?: string }) {
  const run = useGet("/api/runs/{id}", { path: { id } });
  const shown = parts.find(({ path }) => path === part) ?? parts[0];
  const tabs = parts.map(({ path, label }) => ({ label, href: href("runs", id, path), current: path === shown.path }));
  const time = run.ended_at && duration(secondsBetween(run.started_at, run.ended_at));
  return (
    <Page
      fill
      title={run.title}
      subtitle={facts(relative(run.started_at), time, run.usage.cost && dollars(run.usage.cost))}
      back={href("runs")}
      actions={
        <span role="status">
          <RunBadge status={run.status} />
        </span>
      }
      tabs={<Tabs label={t.parts} tabs={tabs} />}
    >
      <Feed key={shown.path} fromTop label={shown.label}>
        <shown.View run={run} />
      </Feed>
      <div className="dock">
        <Controls run={run} />
      </div>
      <Say run={run} />
    </Page>
  );
}

function Discussion({ run }: { run: Run }) {
  return (
    <>
      {run.goal !== run.title && <Bubble>{run.goal}</Bubble>}
      {run.result && run.status !== "done" && (
        <div className="notice">
          <Markdown text={run.result} />
        </div>
      )}
      {run.result && run.status === "done" && (
        <section className="card result" aria-label={t.result}>
          <h2>
            <Sparkles /> {t.result}
          </h2>
          <Markdown text={run.result} />
        </section>
      )}
      <Posts run={run} />
    </>
  );
}

/** Words steer a run that is under way, and ask more of one that has ended. */
function Say({ run }: { run: Run }) {
  const stop = useAction(() => command(run, { command: "stop" }));
  const { topic, can } = run;

  async function steer(text: string) {
    await command(run, { command: "steer", text });
    toast(t.steered);
  }

  async function followUp(id: string, question: string) {
    const sequel = await answer(api.POST("/topics/{id}/followup", { params: { path: { id } }, body: { question } }));
    go(href("runs", sequel.topic_id));
  }

  if (can.includes("stop"))
    return <Composer label={t.steer} onSend={steer} onStop={() => stop.run()} disabled={!can.includes("steer")} />;
  return topic && can.includes("follow_up") && <Composer label={t.followUp} onSend={(text) => followUp(topic, text)} />;
}
