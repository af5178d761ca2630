/** Where a graph's boxes stand, and how its arrows run. */

import { Graph, layout } from "@dagrejs/dagre";

export type Direction = "down" | "right";
export type Point = { x: number; y: number };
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
  for (const { from, to, label } of links) graph.setEdge(from, to, label ? { ...LABEL } : {});
  // Without it, boxes side by side come out in the opposite order to the one that they were given in.
  layout(graph, { disableOptimalOrderHeuristic: links.length < boxes.length });
  const corner = ({ id, width, height }: Sized) => {
    const { x = 0, y = 0 } = graph.node(id);
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  };
  return {
    positions: new Map(boxes.map((box) => [box.id, corner(box)])),
    ways: new Map(links.map((link) => [linkId(link), graph.edge(link.from, link.to).points ?? []])),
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

/** An arrow as an SVG path, and the place for its label. One that leads back swings out to the side. */
export function course(start: Point, end: Point, way: Point[] | undefined, direction: Direction) {
  // The sums are for a graph that runs down. One that runs right is its mirror image.
  const turn = ({ x, y }: Point) => (direction === "down" ? { x, y } : { x: y, y: x });
  const written = (...points: Point[]) => points.map(turn).map(({ x, y }) => `${x},${y}`);
  const [from, to] = [turn(start), turn(end)];
  const isBack = to.y < from.y;
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  if (isBack && !way) {
    const swing = direction === "down" ? 220 : 70;
    const pulls = written({ x: from.x + swing, y: from.y + 110 }, { x: to.x + swing, y: to.y - 110 });
    return {
      path: `M${written(from)}C${pulls} ${written(to)}`,
      label: turn({ ...middle, x: middle.x + 0.75 * swing }),
    };
  }
  const given = way?.map(turn) ?? [];
  const between = given.slice(1, -1);
  const stops = isBack ? given : [from, ...between, to];
  const curves = stops.slice(1).map((next, index) => {
    const last = stops[index] ?? next;
    const y = (last.y + next.y) / 2;
    return `C${written({ x: last.x, y }, { x: next.x, y }, next)}`;
  });
  return {
    path: `M${written(stops[0] ?? from)}${curves.join("")}`,
    label: turn(between[between.length >> 1] ?? middle),
  };
}
