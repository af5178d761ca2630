import "./editor.css";
import { ArrowUpRight, CircleAlert, CircleCheck, CircleSlash, Clock, Hand, LoaderCircle } from "lucide-react";
import { useMemo, useState } from "react";
import { useGet } from "~/api/query.ts";
import { dollars } from "~/format.ts";
import { Flow, type Selection } from "~/graph/Flow.tsx";
import { Inspector } from "~/graph/Inspector.tsx";
import { go, href } from "~/route.ts";
import { Controls } from "~/runs/Controls.tsx";
import { Posts } from "~/runs/Posts.tsx";
import { RunBadge } from "~/runs/RunBadge.tsx";
import type { Run, Step as Turn } from "~/runs/run.ts";
import { StepDetail } from "~/runs/StepDetail.tsx";
import { statuses } from "~/runs/text.ts";
import { IconButton, Page, Select } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { faceOfStep, useExperts } from "./kinds.tsx";
import { readWorkflow, type Step } from "./model/workflow.ts";
import { draw, type Mark, MOST_DRAWN } from "./picture.tsx";
import { t } from "./text.ts";

/** A step has the first of these that any of its turns has. */
const LOOKS = [
  ["running", "accent", LoaderCircle],
  ["waiting", "warning", Hand],
  ["failed", "danger", CircleAlert],
  ["pending", "neutral", Clock],
  ["stopped", "neutral", CircleSlash],
  ["done", "success", CircleCheck],
  ["skipped", "neutral", CircleSlash],
] as const;

/** The file may have changed since the run began, and an id outlasts that better than a place does. */
const turnsAt = ({ steps }: Run, { id }: Step, place: number) =>
  steps.filter(({ node, node_id }) => (node_id === null ? node === place : node !== null && node_id === id));

/** Of the latest time that the step ran. */
function markOf(turns: Turn[]): Mark | undefined {
  const latest = turns.filter(({ number }) => number === turns.at(-1)?.number);
  const look = LOOKS.find(([status]) => latest.some((turn) => turn.status === status));
  if (!look) return undefined;
  const [status, tone, Icon] = look;
  return {
    tone,
    icon: <Icon role="img" aria-label={statuses[status]} className={status === "running" ? "spin" : ""} />,
  };
}

/** A run, on its workflow's graph. */
export default function RunView({ name, topic }: { name: string; topic: string }) {
  const run = useGet("/api/runs/{id}", { path: { id: topic } });
  const text = useGet("/workflows/{name}", { path: { name } }).schedule_yaml ?? "";
  const workflow = useMemo(() => readWorkflow(text), [text]);
  const experts = useExperts();
  const [selection, setSelection] = useState<Selection>();
  const place = Number(selection?.id);
  const step = workflow?.steps[place];

  const picture =
    workflow &&
    workflow.steps.length <= MOST_DRAWN &&
    draw(workflow, experts, (step, place) => markOf(turnsAt(run, step, place)));
  const watched = String(run.steps.findLast(({ node }) => node !== null)?.node ?? 0);
  const actions = (
    <>
      <RunBadge status={run.status} />
      <IconButton label={t.wholeRun} icon={ArrowUpRight} href={href("runs", topic)} />
    </>
  );
  return (
    <Page
      title={run.title}
      subtitle={`${name} · ${dollars(run.usage.cost)}`}
      back={href("workflows", name)}
      actions={actions}
      fill
    >
      <div className="stage">
        {picture && (
          <Flow label={t.graph} direction="down" {...picture} {...{ selection, watched }} onSelect={setSelection} />
        )}
        {step ? (
          <Inspector key={place} title={faceOfStep(step, experts).name} onClose={() => setSelection(undefined)}>
            <Turns
              run={run}
              turns={turnsAt(run, step, place)}
              onRerun={(topic) => go(href("workflows", name, "runs", topic))}
            />
          </Inspector>
        ) : (
          <Inspector title={t.posts} followsEnd>
            <Posts run={run} />
            {run.is_discussion && run.result && (
              <div className="card">
                <Markdown text={run.result} />
              </div>
            )}
            <Controls run={run} stop />
          </Inspector>
        )}
      </div>
    </Page>
  );
}

/** A group has a turn for each member, and a loop has them for each time round. */
function Turns({ run, turns, onRerun }: { run: Run; turns: Turn[]; onRerun: (topic: string) => void }) {
  const [chosen, setChosen] = useState<string>();
  const turn = turns.find(({ id }) => String(id) === chosen) ?? turns.at(-1);
  if (!turn) return <p className="muted">{t.notRun}</p>;
  return (
    <>
      {turns.length > 1 && (
        <Select label={t.turn} value={turn.id} onChange={setChosen}>
          {turns.map(({ id, agent, status }, place) => (
            <option key={id} value={id}>
              {`${place + 1}. ${agent} · ${statuses[status]}`}
            </option>
          ))}
        </Select>
      )}
      {(turn.status === "waiting" || turn.status === "failed") && <Controls run={run} />}
      <StepDetail run={run} step={turn} onRerun={onRerun} />
    </>
  );
}
