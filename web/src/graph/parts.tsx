/** How xyflow draws a box and an arrow. */

import { BaseEdge, type Edge, type EdgeProps, Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { CSSProperties, ReactNode } from "react";
import { course, type Direction, type Link, type Point, type Sized } from "./layout.ts";

export interface Box extends Sized {
  name: string;
  content: ReactNode;
  className?: string;
  /** A CSS colour. */
  tint?: string | null;
  /** Where someone has put it. */
  position?: Point;
  /** No arrow can be drawn from it. */
  isLast?: boolean;
}

export interface Arrow extends Link {
  className?: string;
  /** It has no say in the layout. */
  isAside?: boolean;
}

export type BoxNode = Node<{ box: Box; direction: Direction; isCurrent: boolean }>;
export type ArrowEdge = Edge<{ way: Point[] | undefined; direction: Direction }>;

function BoxView({ data: { box, direction, isCurrent }, isConnectable }: NodeProps<BoxNode>) {
  const [entry, exit] = direction === "down" ? [Position.Top, Position.Bottom] : [Position.Left, Position.Right];
  return (
    <>
      <Handle type="target" position={entry} isConnectable={isConnectable} isConnectableStart={false} />
      <button
        type="button"
        className={`box ${box.className ?? ""}`}
        style={{ "--tint": box.tint } as CSSProperties}
        aria-pressed={isCurrent}
      >
        {box.content}
      </button>
      <Handle type="source" position={exit} isConnectable={isConnectable && !box.isLast} />
    </>
  );
}

function ArrowView({ sourceX, sourceY, targetX, targetY, data, label, markerEnd }: EdgeProps<ArrowEdge>) {
  const drawn = course({ x: sourceX, y: sourceY }, { x: targetX, y: targetY }, data?.way, data?.direction ?? "down");
  return (
    <BaseEdge
      path={drawn.path}
      markerEnd={markerEnd}
      label={label}
      labelX={drawn.label.x}
      labelY={drawn.label.y}
      labelBgPadding={[8, 3]}
      labelBgBorderRadius={10}
    />
  );
}

export const nodeTypes = { box: BoxView };
export const edgeTypes = { arrow: ArrowView };
