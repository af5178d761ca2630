/** How xyflow draws a box and an arrow. */

import { BaseEdge, type Edge, type EdgeProps, Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { CSSProperties, ReactNode } from "react";
import type { Direction, Link, Point, Sized } from "./layout.ts";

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
  /** An `aside` has no say in the layout, and a `spacer` does nothing else. */
  role?: "aside" | "spacer";
}

export type BoxNode = Node<{ box: Box; direction: Direction; isCurrent: boolean }>;
export type ArrowEdge = Edge<{ path: string; label: Point }>;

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

function ArrowView({ data, label, markerEnd }: EdgeProps<ArrowEdge>) {
  return (
    <BaseEdge
      path={data?.path ?? ""}
      markerEnd={markerEnd}
      label={label}
      labelX={data?.label.x}
      labelY={data?.label.y}
      labelBgPadding={[8, 3]}
      labelBgBorderRadius={10}
    />
  );
}

export const nodeTypes = { box: BoxView };
export const edgeTypes = { arrow: ArrowView };
