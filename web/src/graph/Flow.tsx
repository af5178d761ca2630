/** A graph of boxes and arrows that lays itself out, and that can be panned, rearranged and connected. */

import "@xyflow/react/base.css";
import "./flow.css";
import { MarkerType, ReactFlow, ReactFlowProvider, useReactFlow, ViewportPortal } from "@xyflow/react";
import { Minus, Plus, Scan, WandSparkles } from "lucide-react";
import { useMemo, useState } from "react";
import { Button, common, IconButton } from "~/ui/index.ts";
import { useCamera } from "./camera.ts";
import { arrange, boundsOf, course, type Direction, linkId, type Point, place, type Rect } from "./layout.ts";
import { type Arrow, type ArrowEdge, type Box, type BoxNode, edgeTypes, nodeTypes } from "./parts.tsx";
import { t } from "./text.ts";

const ORIGIN = { x: 0, y: 0 };
const HALO_MARGIN = 9;
const PAPER_MARGIN = 3000;
const ARROWHEAD = { type: MarkerType.ArrowClosed, color: "var(--muted)", width: 14, height: 14 };

/** A box that is selected. While it `isConnecting`, the next box to be tapped gets an arrow from it. */
export type Selection = { id: string; isConnecting?: boolean } | undefined;

/** A tinted ground behind some boxes. */
export type Halo = { id: string; label: string; tint: string; boxes: string[] };

interface Props {
  label: string;
  direction: Direction;
  boxes: Box[];
  arrows: Arrow[];
  halos?: Halo[];
  selection: Selection;
  /** A box to keep in sight while none is selected. */
  watched?: string;
  onSelect: (selection: Selection) => void;
  onConnect?: (from: string, to: string) => void;
  /** Is given the place of every box, or of none to have them laid out automatically again. */
  onPlace?: (positions: Record<string, Point>) => void;
}

export function Flow(props: Props) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas(props: Props) {
  const { label, direction, boxes, arrows, halos = [], selection, watched, onSelect, onConnect, onPlace } = props;
  const [dragged, setDragged] = useState<{ id: string; position: Point }>();
  // Laying out is slow, and most changes are to what a box says. So only this text decides when it is done again.
  const shape = JSON.stringify([
    boxes.map(({ id, width, height }) => ({ id, width, height })),
    arrows.filter((arrow) => arrow.role !== "aside").map(({ from, to, label }) => ({ from, to, label: label && "…" })),
    direction,
  ]);
  const layout = useMemo(() => arrange(...(JSON.parse(shape) as Parameters<typeof arrange>)), [shape]);
  const positions = new Map(place(boxes, layout));
  if (dragged) positions.set(dragged.id, dragged.position);
  const isPlaced = boxes.some((box) => box.position);

  const isTouch = matchMedia("(pointer: coarse)").matches;
  const nodes = boxes.map((box): BoxNode => {
    const { id, width, height } = box;
    const isCurrent = id === selection?.id;
    // A finger that pans must not carry off whichever box it happens to land on.
    const draggable = Boolean(onPlace) && (isCurrent || !isTouch);
    const frame = { position: positions.get(id) ?? ORIGIN, width, height, measured: { width, height } };
    return { id, type: "box", draggable, data: { box, direction, isCurrent }, ...frame };
  });
  const rects = new Map(nodes.map(({ position, data: { box } }) => [box.id, { ...box, ...position }]));
  const reveal = useCamera(rects, `${shape}${isPlaced}`, selection?.id ?? watched);

  const hasMoved = (id: string) => {
    const [now, automatic] = [positions.get(id), layout.positions.get(id)];
    return now?.x !== automatic?.x || now?.y !== automatic?.y;
  };
  const edges = arrows.flatMap((arrow): ArrowEdge[] => {
    const { from, to, label, className, role } = arrow;
    const [source, target] = [rects.get(from), rects.get(to)];
    if (!source || !target || role === "spacer") return [];
    const way = hasMoved(from) || hasMoved(to) ? undefined : layout.ways.get(linkId(arrow));
    const ariaLabel = [t.arrow(source.name, target.name), label].filter(Boolean).join(": ");
    const look = { type: "arrow", label, className, ariaLabel, markerEnd: ARROWHEAD };
    return [{ id: linkId(arrow), source: from, target: to, data: course(source, target, way, direction), ...look }];
  });

  function pick(id: string) {
    if (!selection?.isConnecting) return onSelect({ id });
    if (id !== selection.id) onConnect?.(selection.id, id);
    onSelect(undefined);
  }

  return (
    <ReactFlow
      aria-label={label}
      className={selection?.isConnecting ? "flow connecting" : "flow"}
      {...{ nodes, edges, nodeTypes, edgeTypes }}
      minZoom={0.1}
      maxZoom={1.6}
      // Each box is a button, and the keyboard does the rest in the panel beside the graph.
      disableKeyboardA11y
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      deleteKeyCode={null}
      selectionKeyCode={null}
      panActivationKeyCode={null}
      onFocus={({ target }) => {
        if (target.matches(".box:focus-visible")) reveal(target.parentElement?.dataset.id);
      }}
      onNodeClick={(_, node) => pick(node.id)}
      onEdgeClick={(_, edge) => onSelect({ id: edge.source })}
      onKeyDown={({ key }) => key === "Escape" && onSelect(undefined)}
      onPaneClick={() => onSelect(undefined)}
      nodesDraggable={false}
      nodeDragThreshold={6}
      onNodeDrag={(_, { id, position }) => setDragged({ id, position })}
      onNodeDragStop={(_, { id, position }) => {
        setDragged(undefined);
        onPlace?.({ ...Object.fromEntries(positions), [id]: position });
      }}
      nodesConnectable={Boolean(onConnect)}
      connectOnClick={false}
      connectionRadius={90}
      isValidConnection={({ source, target }) => source !== target}
      onConnect={({ source, target }) => onConnect?.(source, target)}
    >
      <ViewportPortal>
        <div className="flow-paper" style={around([...rects.values()], PAPER_MARGIN)} />
        {halos.map(({ id, label, tint, boxes }) => {
          const inside = boxes.flatMap((box) => rects.get(box) ?? []);
          const style = { ...around(inside, HALO_MARGIN), "--tint": tint };
          return (
            <div key={id} className="flow-halo" style={style}>
              <span>{label}</span>
            </div>
          );
        })}
      </ViewportPortal>
      <Controls onArrange={isPlaced && onPlace ? () => onPlace({}) : undefined} />
      {selection?.isConnecting && (
        <div className="flow-hint" role="status">
          <span>{t.pickTarget(rects.get(selection.id)?.name ?? "")}</span>
          <Button small onClick={() => onSelect({ id: selection.id })}>
            {common.cancel}
          </Button>
        </div>
      )}
    </ReactFlow>
  );
}

function around(rects: Rect[], margin: number) {
  const { x, y, width, height } = boundsOf(rects);
  return { left: x - margin, top: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

function Controls({ onArrange }: { onArrange: (() => void) | undefined }) {
  const flow = useReactFlow();
  return (
    <div className="flow-controls">
      {onArrange && <IconButton label={t.arrange} icon={WandSparkles} onClick={onArrange} />}
      <IconButton label={t.zoomOut} icon={Minus} className="zoom" onClick={() => flow.zoomOut()} />
      <IconButton label={t.zoomIn} icon={Plus} className="zoom" onClick={() => flow.zoomIn()} />
      <IconButton label={t.fit} icon={Scan} onClick={() => flow.fitView({ maxZoom: 1 })} />
    </div>
  );
}
