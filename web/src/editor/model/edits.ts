/** Changes to a workflow's steps and settings. Each touches only the keys that it is about. */

import { isMap, isNode, isSeq, YAMLMap } from "yaml";
import type { Point } from "~/graph/layout.ts";
import { END, idsIn, shapeOf, stepAt, stepsIn, unused } from "./plan.ts";
import { addRoute, mentionsOf, routesIn, widen } from "./routes.ts";
import {
  append,
  create,
  drop,
  extract,
  get,
  has,
  mapAt,
  pairs,
  parse,
  print,
  put,
  remove,
  rewrite,
  textOf,
  tidy,
  type Value,
  word,
} from "./tree.ts";
import { TURN_KEYS, type TurnKey } from "./workflow.ts";

export type Edit = (root: YAMLMap) => void;
export type Draft = Record<string, Value>;

/** A step, by its place in the plan, or one member of a group. */
export interface Seat {
  step: number;
  member?: number;
}

/** Text that is not YAML is left as it is. */
export function applyEdit(text: string, edit: Edit): string {
  const document = parse(text);
  if (!document || !isMap(document.contents)) return text;
  edit(document.contents);
  return print(document);
}

/** It becomes the last of the plan. In a plan with no ids, that makes it follow the one that was last. */
export function addStep(root: YAMLMap, name: string, draft: Draft, after?: string): void {
  const ids = idsIn(root);
  if (shapeOf(root) === "linear" && (after === undefined || after === ids.at(-1))) {
    append(root, "plan", create(draft));
    return;
  }
  widen(root, "dag");
  const id = unused(name, ids);
  append(root, "plan", create({ id, ...draft }));
  if (after !== undefined) addRoute(root, { kind: "always", from: after, to: id });
}

/** A condition or a choice that led to it ends its branch instead. */
export function removeStep(root: YAMLMap, place: number): void {
  const [id, plan] = [idsIn(root)[place], get(root, "plan")];
  if (id === undefined || !isSeq(plan)) return;
  for (const { route, erase } of routesIn(root)) {
    if (route.from === id || (route.kind === "always" && route.to === id)) erase();
  }
  for (const name of mentionsOf(root, id)) rewrite(name, END);
  plan.items.splice(place, 1);
}

export function renameStep(root: YAMLMap, place: number, id: string): void {
  const [old, step] = [idsIn(root)[place], stepAt(root, place)];
  if (old === undefined || !step) return;
  widen(root, "dag");
  for (const name of mentionsOf(root, old)) rewrite(name, id);
  put(step, "id", id);
}

/** A member that is only a name becomes a mapping. */
function mapOf(root: YAMLMap, { step, member }: Seat): YAMLMap | undefined {
  const group = get(stepAt(root, step), "parallel");
  if (member === undefined || !isSeq(group)) return stepAt(root, step);
  const entry = group.items[member];
  if (isMap(entry) || !isNode(entry)) return isMap(entry) ? entry : undefined;
  const { comment, commentBefore } = entry;
  const map = Object.assign(new YAMLMap(), { comment, commentBefore });
  put(map, "expert", textOf(entry));
  group.items[member] = map;
  return map;
}

function putOrDrop(map: YAMLMap, key: string, text: string): void {
  if (text) put(map, key, text);
  else drop(map, key);
}

export function setTurn(root: YAMLMap, seat: Seat, key: TurnKey, text: string): void {
  const map = mapOf(root, seat);
  if (map) (key === "expert" ? put : putOrDrop)(map, key, text);
}

export function setHeaders(root: YAMLMap, seat: Seat, headers: [string, string][]): void {
  const map = mapOf(root, seat);
  if (!map) return;
  const written = mapAt(map, "headers");
  const kept = new Set(headers.map(([name]) => name));
  for (const old of pairs(written).filter((each) => !kept.has(word(each.key)))) remove(written, old);
  for (const [name, value] of headers) put(written, name, value);
  if (headers.length === 0) drop(map, "headers");
}

export function setManual(root: YAMLMap, place: number, key: "content" | "author" | "reply_to", text: string): void {
  const step = stepAt(root, place);
  if (step) (key === "content" ? put : putOrDrop)(mapAt(step, "manual"), key, text);
}

export function setQuestion(root: YAMLMap, place: number, text: string): void {
  const step = stepAt(root, place);
  const approval = get(step, "approve");
  if (isMap(approval)) put(approval, has(approval, "question") ? "question" : "content", text);
  else if (step) put(step, "approve", text);
}

/** One expert's step becomes a group, of which that expert is the first member. */
export function addMember(root: YAMLMap, place: number, draft: Draft): void {
  const step = stepAt(root, place);
  if (!step) return;
  if (has(step, "expert")) append(step, "parallel", extract(step, [...TURN_KEYS, "headers"]));
  append(step, "parallel", create(draft));
}

export function removeMember(root: YAMLMap, place: number, member: number): void {
  const group = get(stepAt(root, place), "parallel");
  if (isSeq(group)) group.items.splice(member, 1);
}

export function setSetting(root: YAMLMap, key: "discussion" | "repeat" | "max_repeat", value: boolean | string): void {
  if (key === "repeat" && value && shapeOf(root) === "dag") widen(root, "graph");
  if (value === "") drop(root, key);
  else put(root, key, value);
}

/** By place in the plan. Steps without a position are laid out automatically. The gateway ignores the key. */
export function setPositions(root: YAMLMap, positions: Readonly<Record<number, Point>>): void {
  for (const [place, step] of stepsIn(root).entries()) {
    const position = positions[place];
    if (!isMap(step)) continue;
    if (position) put(step, "position", [Math.round(position.x), Math.round(position.y)]);
    else drop(step, "position");
  }
}

export function withDescription(text: string, description: string): string {
  return tidy(text).replace(/^(\s*#.*\n?)?/, () => (description ? `# ${description}\n` : ""));
}
