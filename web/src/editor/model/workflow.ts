/** What the graph shows of a workflow's file. It judges nothing: that is the gateway's work. */

import { isMap } from "yaml";
import type { Point } from "~/graph/layout.ts";
import { idsIn, type Shape, shapeOf, stepsIn, switchOf } from "./plan.ts";
import { type Route, routesIn } from "./routes.ts";
import { get, has, items, pairs, parse, textOf, tidy, word } from "./tree.ts";

export const TURN_KEYS = ["expert", "instruction", "model", "retries", "api_url", "api_key"] as const;
export type TurnKey = (typeof TURN_KEYS)[number];
export type Turn = Record<TurnKey, string> & { headers: [string, string][] };

export type Act =
  | { kind: "expert"; turn: Turn }
  | { kind: "parallel"; turn: Turn; members: Turn[] }
  | { kind: "all_experts"; turn: Turn }
  | { kind: "manual"; content: string; author: string; reply_to: string }
  | { kind: "approve"; question: string }
  | { kind: "unknown" };

export type Step = Act & { id: string; position: Point | undefined };

export interface Workflow {
  description: string;
  shape: Shape;
  isDiscussion: boolean;
  repeats: boolean;
  maxRepeat: string;
  steps: Step[];
  routes: Route[];
}

/** The comment on the first line. */
export const descriptionOf = (text: string) => /^\s*# ?(.*)/.exec(tidy(text))?.[1] ?? "";

/** Nothing, if the text is not a YAML mapping. A blank one is an empty workflow. */
export function readWorkflow(text: string): Workflow | undefined {
  const root = parse(text)?.contents;
  if (!isMap(root)) return undefined;
  const [ids, steps, routes, shape] = [idsIn(root), stepsIn(root), routesIn(root), shapeOf(root)];
  return {
    description: descriptionOf(text),
    shape,
    isDiscussion: switchOf(root, "discussion") ?? true,
    repeats: shape !== "dag" && (switchOf(root, "repeat") ?? false),
    maxRepeat: word(get(root, "max_repeat")),
    steps: ids.map((id, place) => ({ id, position: positionOf(steps[place]), ...actOf(steps[place]) })),
    routes: routes.map(({ route }) => route),
  };
}

function actOf(step: unknown): Act {
  const field = (map: unknown, key: string) => textOf(get(map, key));
  if (has(step, "expert")) return { kind: "expert", turn: turnOf(step) };
  if (has(step, "parallel")) {
    return { kind: "parallel", turn: turnOf(step), members: items(get(step, "parallel")).map(turnOf) };
  }
  if (has(step, "all_experts")) return { kind: "all_experts", turn: turnOf(step) };
  if (has(step, "manual")) {
    const [content = "", author = "", reply_to = ""] = ["content", "author", "reply_to"].map((key) =>
      field(get(step, "manual"), key),
    );
    return { kind: "manual", content, author, reply_to };
  }
  if (!has(step, "approve")) return { kind: "unknown" };
  const approval = get(step, "approve");
  return { kind: "approve", question: textOf(approval) || field(approval, "question") || field(approval, "content") };
}

function turnOf(entry: unknown): Turn {
  const field = (key: TurnKey) => textOf(get(entry, key));
  return {
    expert: field("expert") || textOf(entry),
    instruction: field("instruction"),
    model: field("model"),
    retries: field("retries"),
    api_url: field("api_url"),
    api_key: field("api_key"),
    headers: pairs(get(entry, "headers")).map(({ key, value }) => [word(key), textOf(value)]),
  };
}

function positionOf(step: unknown): Point | undefined {
  const [x = Number.NaN, y = Number.NaN] = items(get(step, "position")).map((each) => Number(word(each)));
  return Number.isFinite(x + y) ? { x, y } : undefined;
}

/** Every place where the plan names an expert. */
export function turnsOf({ steps }: Workflow): Turn[] {
  return steps.flatMap((step) => (step.kind === "parallel" ? step.members : step.kind === "expert" ? [step.turn] : []));
}
