/** What follows each step. A file keeps the simplest of its three shapes that can say what has been drawn. */

import { isMap, isScalar, isSeq, type Scalar, type YAMLMap } from "yaml";
import { END, idsIn, type Shape, shapeOf, stepAt, stepsIn, switchOf } from "./plan.ts";
import { append, create, drop, get, items, mapAt, pairs, put, remove, textOf, word } from "./tree.ts";

export type Route = { from: string; to: string } & (
  | { kind: "always" }
  | { kind: "if"; condition: string; otherwise: string }
  | { kind: "choice"; number: number }
);

export interface WrittenRoute {
  route: Route;
  /** A condition's entry in the file. */
  fork?: unknown;
  /** The places where it names a step. */
  names: unknown[];
  erase(): void;
}

export function routesIn(root: YAMLMap): WrittenRoute[] {
  const readers = { linear: chain, dag: dependencies, graph: edges };
  return readers[shapeOf(root)](root);
}

function chain(root: YAMLMap): WrittenRoute[] {
  return idsIn(root).flatMap((from, place, ids) => {
    const to = ids[place + 1];
    return to ? [{ route: { kind: "always", from, to }, names: [], erase() {} }] : [];
  });
}

function dependencies(root: YAMLMap): WrittenRoute[] {
  const steps = stepsIn(root);
  return idsIn(root).flatMap((to, place) => {
    const step = steps[place];
    if (!isMap(step)) return [];
    const list = get(step, "depends_on");
    return (isSeq(list) ? list.items : [list]).filter(word).map((name) => ({
      route: { kind: "always", from: word(name), to },
      names: [name],
      erase: () => (isSeq(list) && list.items.length > 1 ? remove(list, name, step) : drop(step, "depends_on")),
    }));
  });
}

function edges(root: YAMLMap): WrittenRoute[] {
  const under = (key: string, read: (edge: unknown, erase: () => void) => WrittenRoute[]) => {
    const list = get(root, key);
    return isSeq(list) ? list.items.flatMap((edge) => read(edge, () => remove(list, edge))) : [];
  };
  return [
    ...under("edges", (node, erase) => {
      const names = isSeq(node) ? node.items : [get(node, "source"), get(node, "target")];
      return [{ route: { kind: "always", from: word(names[0]), to: word(names[1]) }, names, erase }];
    }),
    ...under("conditional_edges", (node, erase) => {
      const names = ["source", "then", "else"].map((key) => get(node, key));
      const [from = "", to = "", otherwise] = names.map(word);
      const condition = textOf(get(node, "condition"));
      return [{ route: { kind: "if", from, to, condition, otherwise: otherwise || END }, fork: node, names, erase }];
    }),
    ...under("selector_edges", (node, erase) => {
      const [source, choices] = [get(node, "source"), get(node, "choices")];
      return pairs(choices).map((choice) => ({
        route: { kind: "choice", from: word(source), to: word(choice.value), number: Number(word(choice.key)) },
        names: [source, choice.value],
        erase: () => (isMap(choices) && choices.items.length > 1 ? remove(choices, choice) : erase()),
      }));
    }),
  ];
}

/** Rewrites the plan in a shape that can say more. It runs in the same order as before. */
export function widen(root: YAMLMap, needed: Exclude<Shape, "linear">): void {
  const shape = shapeOf(root);
  const routes = routesIn(root);
  for (const [place, id] of idsIn(root).entries()) {
    const step = stepAt(root, place);
    if (step && !word(get(step, "id"))) put(step, "id", id);
  }
  if (shape === "graph" || shape === needed) return;
  // `depends_on` cannot repeat: a plan that repeats must not lose that, and one that did not must not gain it.
  if (shape === "dag") drop(root, "repeat");
  if (needed === "graph" || switchOf(root, "repeat")) put(root, "version", 2);
  for (const { route, erase } of routes) {
    erase();
    write(root, route);
  }
}

function write(root: YAMLMap, route: Route): void {
  const step = (id: string) => stepAt(root, idsIn(root).indexOf(id));
  if (route.kind === "if") {
    const edge = create({ source: route.from });
    if (isMap(edge)) writeFork(edge, route);
    append(root, "conditional_edges", edge);
  } else if (route.kind === "choice") {
    const edge = items(get(root, "selector_edges")).find((each) => word(get(each, "source")) === route.from);
    if (isMap(edge)) put(mapAt(edge, "choices"), String(route.number), route.to);
    else append(root, "selector_edges", create({ source: route.from, choices: { [route.number]: route.to } }));
    // The gateway needs no such mark, but TeamClaw does.
    const chooser = step(route.from);
    if (chooser) put(chooser, "selector", true);
  } else if (shapeOf(root) === "graph") {
    append(root, "edges", create([route.from, route.to]));
  } else {
    const target = step(route.to);
    if (target) append(target, "depends_on", create(route.from), { inline: true });
  }
}

function writeFork(edge: YAMLMap, { condition, to, otherwise }: Route & { kind: "if" }): void {
  put(edge, "condition", condition);
  put(edge, "then", to);
  if (otherwise !== END || get(edge, "else")) put(edge, "else", otherwise);
}

const detail = (route: Route) =>
  route.kind === "if" ? [route.condition, route.otherwise] : route.kind === "choice" ? [route.number] : [];

export const routeKey = (route: Route): string => JSON.stringify([route.kind, route.from, route.to, ...detail(route)]);

function find(root: YAMLMap, route: Route): WrittenRoute | undefined {
  return routesIn(root).find((written) => routeKey(written.route) === routeKey(route));
}

export function addRoute(root: YAMLMap, route: Route): void {
  if (find(root, route)) return;
  widen(root, route.kind === "always" && route.to !== END ? "dag" : "graph");
  write(root, route);
}

export function removeRoute(root: YAMLMap, route: Route): void {
  widen(root, "dag");
  find(root, route)?.erase();
}

export function changeRoute(root: YAMLMap, old: Route, route: Route): void {
  const fork = find(root, old)?.fork;
  if (route.kind === "if" && isMap(fork)) {
    writeFork(fork, route);
  } else {
    if (old.kind !== "choice" || route.kind !== "choice") removeRoute(root, old);
    addRoute(root, route);
  }
}

/** Every place where an edge or a dependency names this step. */
export function mentionsOf(root: YAMLMap, id: string): Scalar[] {
  const names = routesIn(root).flatMap((written) => written.names);
  return names.filter((name) => isScalar(name)).filter((name) => word(name) === id);
}
