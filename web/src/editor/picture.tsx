/** A workflow as boxes and arrows. A box's id is its step's place in the plan. */

import type { ReactNode } from "react";
import { linkId } from "~/graph/layout.ts";
import type { Arrow, Box } from "~/graph/parts.tsx";
import type { Tone } from "~/ui/index.ts";
import { type Experts, faceOfStep, faceOfTurn, Portrait } from "./kinds.tsx";
import { parseCondition } from "./model/condition.ts";
import { END } from "./model/plan.ts";
import type { Route } from "./model/routes.ts";
import type { Step, Workflow } from "./model/workflow.ts";
import { t } from "./text.ts";

/** A larger plan takes too long to lay out, and is edited as YAML. */
export const MOST_DRAWN = 500;
/** Three abreast can still be read on a phone. */
const WIDTH = 180;
const HEIGHT = { title: 50, note: 34, member: 30 };
const MOST_MEMBERS = 5;
const LONGEST_LABEL = 24;

/** What is going on at a step: a fault in it, or its part in a run. */
export type Mark = { tone: Tone; icon: ReactNode; note?: string };

export function draw(workflow: Workflow, experts: Experts, markOf: (step: Step, place: number) => Mark | undefined) {
  const marks = workflow.steps.map(markOf);
  const boxes = workflow.steps.map((step, place) => boxOf(step, place, experts, marks[place], workflow));
  const places = new Map(workflow.steps.map(({ id }, place) => [id, String(place)])).set(END, END);
  const arrows = new Map<string, Arrow>();
  for (const route of workflow.routes) {
    for (const [target, label] of branches(route)) {
      const [from, to] = [places.get(route.from), places.get(target)];
      if (from === undefined || to === undefined) continue;
      const isLit = marks[Number(to)]?.tone === "accent";
      // Routes between the same two steps share an arrow.
      const labels = [arrows.get(linkId({ from, to }))?.label, label].filter(Boolean).join(", ");
      arrows.set(linkId({ from, to }), {
        from,
        to,
        label: shorten(labels),
        className: `${labels && "maybe"} ${isLit ? "lit" : ""}`,
      });
    }
  }
  if (arrows.values().some(({ to }) => to === END)) {
    boxes.push({ id: END, name: t.end, content: t.end, className: "end", width: 88, height: 36, isLast: true });
  }
  return { boxes, arrows: [...arrows.values()] };
}

const shorten = (label: string) => (label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label);

function branches(route: Route): [to: string, label: string][] {
  if (route.kind === "always") return [[route.to, ""]];
  if (route.kind === "choice") return [[route.to, t.chosen(route.number)]];
  const { test, value } = parseCondition(route.condition);
  const labels = {
    last_post_contains: t.contains,
    last_post_not_contains: t.lacks,
    post_count_gte: t.atLeast,
    post_count_lt: t.under,
    custom: String,
  };
  const then: [string, string] = [route.to, labels[test](value)];
  return route.otherwise === END ? [then] : [then, [route.otherwise, t.else]];
}

function noteOf(step: Step) {
  if (step.kind === "manual") return step.content;
  if (step.kind === "approve") return step.question;
  return step.kind === "unknown" ? "" : step.turn.instruction || step.turn.model;
}

function boxOf(step: Step, place: number, experts: Experts, mark: Mark | undefined, { shape }: Workflow): Box {
  const face = faceOfStep(step, experts);
  const members = step.kind === "parallel" ? step.members.map((turn) => faceOfTurn(turn, experts)) : [];
  const shown = members.slice(0, MOST_MEMBERS);
  const note = mark?.note ?? noteOf(step);
  // A box's height decides the layout, so only a group's depends on what it says.
  const hasNote = shown.length === 0 || Boolean(note);
  const content = (
    <>
      <span className="line">
        <Portrait {...face} size="small" />
        <strong>{members.length > shown.length ? `${face.name} · ${members.length}` : face.name}</strong>
        {mark?.icon ?? <code>{shape === "linear" ? place + 1 : step.id}</code>}
      </span>
      {shown.map((member, seat) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a member is known only by its place.
        <span className="line member" key={seat}>
          <Portrait {...member} size="small" />
          <span className="name">{member.name}</span>
        </span>
      ))}
      {note && <span className="note">{note}</span>}
    </>
  );
  return {
    id: String(place),
    name: face.name,
    content,
    className: mark?.tone,
    position: step.position,
    width: WIDTH,
    height: HEIGHT.title + shown.length * HEIGHT.member + (hasNote ? HEIGHT.note : 0),
  };
}
