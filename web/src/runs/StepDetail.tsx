import { RotateCw } from "lucide-react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { compact, dollars, duration } from "~/format.ts";
import { go, href } from "~/route.ts";
import { Boundary, Button, Section } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { type Run, type Step, secondsBetween } from "./run.ts";
import { roles, t } from "./text.ts";
import "./runs.css";

type Props = { run: Run; step: Step; onRerun?: (topic: string) => void };

/** One agent's turn: what it cost, and exactly what was said to the model and by it. */
export function StepDetail({ run, step, onRerun = (topic) => go(href("runs", topic)) }: Props) {
  const { usage, started_at, ended_at, number } = step;
  const { topic } = run;
  const rerun = useAction(async ({ id, step }: { id: string; step: number }) => {
    onRerun((await answer(api.POST("/topics/{id}/rerun", { params: { path: { id } }, body: { step } }))).topic_id);
  });
  const figures = [
    [t.model, step.model],
    [t.time, started_at && ended_at && duration(secondsBetween(started_at, ended_at))],
    [t.tokens, compact(usage.input + usage.output)],
    [t.cost, usage.unpriced ? null : dollars(usage.cost)],
  ];
  return (
    <div className="stack">
      <dl className="card facts">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt className="note">{name}</dt>
            <dd>{value ?? "–"}</dd>
          </div>
        ))}
      </dl>
      {step.failure && (
        <div className="notice danger">
          <Markdown text={step.failure} />
        </div>
      )}
      <Boundary>
        <Exchange run={run} step={step} />
      </Boundary>
      {run.can.includes("rerun") && topic && number !== null && (
        <div className="section">
          <Button icon={RotateCw} busy={rerun.busy} onClick={() => rerun.run({ id: topic, step: number })}>
            {t.rerun}
          </Button>
          <p className="note">{t.rerunHelp}</p>
        </div>
      )}
    </div>
  );
}

function Exchange({ run, step }: Props) {
  const { system, messages, tools, reply } = useGet("/api/runs/{id}/steps/{step}", {
    path: { id: run.id, step: step.id },
  });
  const prompt = [{ role: "system" as const, text: system }, ...messages].filter(({ text }) => text);
  const parts = [
    { title: t.prompt, texts: prompt.map(({ role, text }) => [roles[role], text]) },
    {
      title: roles.tool,
      texts: tools.map(({ name, arguments: input, result }) => [name, `${input}\n\n${result ?? ""}`]),
    },
    { title: t.reply, texts: reply ? [[roles.assistant, reply]] : [] },
  ];
  return parts
    .filter(({ texts }) => texts.length)
    .map(({ title, texts }) => (
      <Section key={title} title={title}>
        <div className="list">
          {texts.map(([label, text], place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a transcript only grows at its end.
            <details key={place} className="passage" open={place === texts.length - 1}>
              <summary>{label}</summary>
              <pre className="verbatim">{text}</pre>
            </details>
          ))}
        </div>
      </Section>
    ));
}
