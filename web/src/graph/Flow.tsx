/** A graph of boxes and arrows that lays itself out, and that can be panned, rearranged and connected. */

import "@xyflow/react/base.css";
import "./flow.css";
import { Background, MarkerType, ReactFlow, ReactFlowProvider, useReactFlow, ViewportPortal } from "@xyflow/react";
import { Minus, Plus, Scan, WandSparkles } from "lucide-react";
import { type CSSProperties, useMemo, useState } from "react";
import { Button, common, IconButton } from "~/ui/index.ts";
import { boundsOf, useCamera } from "./camera.ts";
import { arrange, type Direction, linkId, type Point, place } from "./layout.ts";
import { type Arrow, type ArrowEdge, type Box, type BoxNode, edgeTypes, nodeTypes } from "./parts.tsx";
import { t } from "./text.ts";

const ORIGIN = { x: 0, y: 0 };
const HALO_MARGIN = 9;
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

function Canvas({ label, direction, boxes, arrows, halos = [], selection, onSelect, onConnect, onPlace }: Props) {
  const [dragged, setDragged] = useState<{ id: string; position: Point }>();
  // Laying out is slow, and most changes are to what a box says. So only this text decides when it is done again.
  const shape = JSON.stringify([
    boxes.map(({ id, width, height }) => ({ id, width, height })),
    arrows.filter((arrow) => !arrow.isAside).map(({ from, to, label }) => ({ from, to, label: label && "…" })),
    direction,
  ]);
  const layout = useMemo(() => arrange(...(JSON.parse(shape) as Parameters<typeof arrange>)), [shape]);
  const positions = new Map(place(boxes, layout));
  if (dragged) positions.set(dragged.id, dragged.position);
  const isPlaced = boxes.some((box) => box.position);

  const nodes = boxes.map((box): BoxNode => {
    const { id, width, height } = box;
    const data = { box, direction, isCurrent: id === selection?.id };
    return { id, type: "box", position: positions.get(id) ?? ORIGIN, width, height, measured: { width, height }, data };
  });
  const rects = new Map(nodes.map(({ position, data: { box } }) => [box.id, { ...box, ...position }]));
  const reveal = useCamera(rects, `${shape}${isPlaced}`, selection?.id);

  const nameOf = (id: string) => rects.get(id)?.name ?? id;
  const hasMoved = (id: string) => {
    const [now, automatic] = [positions.get(id), layout.positions.get(id)];
    return now?.x !== automatic?.x || now?.y !== automatic?.y;
  };
  const edges = arrows.map((arrow): ArrowEdge => {
    const { from, to, label, className, isAside } = arrow;
    const way = isAside || hasMoved(from) || hasMoved(to) ? undefined : layout.ways.get(linkId(arrow));
    const ariaLabel = [t.arrow(nameOf(from), nameOf(to)), label].filter(Boolean).join(": ");
    const look = { type: "arrow", label, className, ariaLabel, markerEnd: ARROWHEAD };
    return { id: linkId(arrow), source: from, target: to, data: { way, direction }, ...look };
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
      onFocus={({ target }) => {
        if (target.matches(".box:focus-visible")) reveal(target.parentElement?.dataset.id);
      }}
      onNodeClick={(_, node) => pick(node.id)}
      onEdgeClick={(_, edge) => onSelect({ id: edge.source })}
      onPaneClick={() => onSelect(undefined)}
      nodesDraggable={Boolean(onPlace)}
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
      <Background gap={20} size={1.4} />
      <ViewportPortal>
        {halos.map(({ id, label, tint, boxes }) => {
          const { x, y, width, height } = boundsOf(boxes.flatMap((box) => rects.get(box) ?? []));
          const style = { left: x, top: y, width, height, padding: HALO_MARGIN, margin: -HALO_MARGIN, "--tint": tint };
          return (
            <div key={id} className="flow-halo" style={style as CSSProperties}>
              <span>{label}</span>
            </div>
          );
        })}
      </ViewportPortal>
      <Controls onArrange={isPlaced && onPlace ? () => onPlace({}) : undefined} />
      {selection?.isConnecting && (
        <div className="flow-hint" role="status">
          <span>{t.pickTarget(nameOf(selection.id))}</span>
          <Button small onClick={() => onSelect({ id: selection.id })}>
            {common.cancel}
          </Button>
        </div>
      )}
    </ReactFlow>
  );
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
