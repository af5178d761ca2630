/** Where a workflow's file keeps its steps, and how it orders them. */

import { isMap, type YAMLMap } from "yaml";
import { get, has, items, word } from "./tree.ts";

export const END = "__end__";

/** In the order written, by `depends_on`, or by the edges of version 2. */
export type Shape = "linear" | "dag" | "graph";

export const stepsIn = (root: YAMLMap): unknown[] => items(get(root, "plan"));

export function stepAt(root: YAMLMap, place: number): YAMLMap | undefined {
  const step = stepsIn(root)[place];
  return isMap(step) ? step : undefined;
}

export function shapeOf(root: YAMLMap): Shape {
  const hasEdges = ["edges", "conditional_edges", "selector_edges"].some((key) => has(root, key));
  if (hasEdges || Number(word(get(root, "version"))) >= 2) return "graph";
  return stepsIn(root).some((step) => word(get(step, "id")) || items(get(step, "depends_on")).length)
    ? "dag"
    : "linear";
}

export function switchOf(root: YAMLMap, key: string): boolean | undefined {
  const written = word(get(root, key));
  return written ? /^(true|yes|on|1)$/i.test(written) : undefined;
}

/** A step without an id has the one that it will be given when it needs one. */
export function idsIn(root: YAMLMap): string[] {
  const written = stepsIn(root).map((step) => word(get(step, "id")));
  return written.map((id, place) => id || unused(`step${place + 1}`, written));
}

export function unused(wanted: string, taken: readonly string[]): string {
  let id = wanted;
  for (let count = 2; taken.includes(id); count++) id = `${wanted}-${count}`;
  return id;
}
