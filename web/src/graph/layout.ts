/** Where a graph's boxes stand, and how its arrows run. */

import { Graph, layout } from "@dagrejs/dagre";

export type Direction = "down" | "right";
export type Point = { x: number; y: number };
export type Rect = Point & { width: number; height: number };
export type Sized = { id: string; width: number; height: number };
export type Link = { from: string; to: string; label?: string };

export interface Layout {
  /** Of each box's top left corner. */
  positions: Map<string, Point>;
  /** By `linkId`: a way from border to border that passes between the boxes. */
  ways: Map<string, Point[]>;
}

const GAP = 24;
const LABEL = { width: 110, height: 22, labelpos: "c" } as const;

export const linkId = ({ from, to }: Link) => `${from}→${to}`;

export function arrange(boxes: Sized[], links: Link[], direction: Direction): Layout {
  const graph = new Graph().setGraph({ rankdir: direction === "down" ? "TB" : "LR", nodesep: GAP, ranksep: 2 * GAP });
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height });
  // Dagre puts a box's targets in the opposite order to the one that it is given them in.
  for (const { from, to, label } of links.toReversed()) graph.setEdge(from, to, label ? { ...LABEL } : {});
  layout(graph);
  const corner = ({ id, width, height }: Sized) => {
    const { x = 0, y = 0 } = graph.node(id);
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  };
  const way = ({ from, to, label }: Link): Point[] => {
    const points = graph.edge(from, to).points ?? [];
    // From one row to the next there is nothing to go round, and only a label needs the point between.
    return points.length === 3 && !label ? points.toSpliced(1, 1) : points;
  };
  return {
    positions: new Map(boxes.map((box) => [box.id, corner(box)])),
    ways: new Map(links.map((link) => [linkId(link), way(link)])),
  };
}

/** Once someone has placed boxes by hand, the automatic places may be taken: the others go in a column below. */
export function place(boxes: (Sized & { position?: Point })[], automatic: Layout): Map<string, Point> {
  const placed = boxes.flatMap(({ position, height }) => (position ? [{ x: position.x, y: position.y + height }] : []));
  let lowest = placed.toSorted((a, b) => b.y - a.y)[0];
  if (!lowest) return automatic.positions;
  const positions = new Map<string, Point>();
  for (const { id, position, height } of boxes) {
    const below: Point = { x: lowest.x, y: lowest.y + 2 * GAP };
    positions.set(id, position ?? below);
    if (!position) lowest = { x: below.x, y: below.y + height };
  }
  return positions;
}

/** An arrow as an SVG path, and the place for its label. It keeps to its `way`, if it still has one. */
export function course(from: Rect, to: Rect, way: Point[] | undefined, direction: Direction) {
  const isDown = direction === "down";
  const start = isDown ? at(from, 0.5, 1) : at(from, 1, 0.5);
  const end = isDown ? at(to, 0.5, 0) : at(to, 0, 0.5);
  const isBack = isDown ? end.y < start.y : end.x < start.x;
  const between = way?.slice(1, -1) ?? [];
  // Straight back to the row before, it would lie on the arrow that it came by.
  if (isBack && between.length <= 1) return detour(at(from, 1, 0.5), at(to, 1, 0.5));
  const stops = isBack && way ? way : [start, ...between, end];
  const curves = stops.map((next, place) => {
    const last = stops[place - 1];
    if (!last) return `M${written(next)}`;
    const { x, y } = midway(last, next);
    return `C${isDown ? written({ ...last, y }, { ...next, y }, next) : written({ ...last, x }, { ...next, x }, next)}`;
  });
  return { path: curves.join(""), label: between[between.length >> 1] ?? midway(start, end) };
}

/** An arrow that leads back swings out to the right, the further the longer it is. */
function detour(start: Point, end: Point) {
  const x = Math.max(start.x, end.x) + GAP + Math.abs(end.y - start.y) / 6;
  const middle = midway(start, end);
  const path = `M${written(start)}C${written({ ...start, x }, { ...end, x }, end)}`;
  return { path, label: { ...middle, x: (middle.x + 3 * x) / 4 } };
}

const at = ({ x, y, width, height }: Rect, across: number, down: number) => ({
  x: x + across * width,
  y: y + down * height,
});
const midway = (a: Point, b: Point) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
const written = (...points: Point[]) => points.map(({ x, y }) => `${x},${y}`).join(" ");

export function boundsOf(rects: Rect[]): Rect {
  const [x, y] = [Math.min(...rects.map((rect) => rect.x)), Math.min(...rects.map((rect) => rect.y))];
  const right = Math.max(...rects.map((rect) => rect.x + rect.width));
  const bottom = Math.max(...rects.map((rect) => rect.y + rect.height));
  return { x, y, width: right - x, height: bottom - y };
}
