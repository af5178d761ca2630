import { getViewportForBounds, type Rect, useReactFlow, useViewportStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";

/** Any smaller, and the boxes cannot be read. */
const LEAST_ZOOM = 0.5;
const ZOOM_IN_LARGE_GRAPH = 0.8;
const MARGIN = 24;
const PADDING = { x: "16px", top: "60px", bottom: "32px" } as const;

export function boundsOf(rects: Rect[]): Rect {
  const [x, y] = [Math.min(...rects.map((rect) => rect.x)), Math.min(...rects.map((rect) => rect.y))];
  const right = Math.max(...rects.map((rect) => rect.x + rect.width));
  const bottom = Math.max(...rects.map((rect) => rect.y + rect.height));
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * Shows the whole graph when its `shape` or the room for it changes, as long as it can then be read, and otherwise
 * keeps the current box in sight. Returns a function that brings a box into sight.
 */
export function useCamera(rects: Map<string, Rect>, shape: string, current: string | undefined) {
  const flow = useReactFlow();
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);
  const hasAimed = useRef(false);

  function reveal(id: string | undefined) {
    const rect = rects.get(id ?? "");
    if (!rect) return;
    const { x, y, zoom } = flow.getViewport();
    const within = (shift: number, start: number, length: number, room: number) =>
      Math.max(MARGIN - start * zoom, Math.min(shift, room - MARGIN - (start + length) * zoom));
    void flow.setViewport({ x: within(x, rect.x, rect.width, width), y: within(y, rect.y, rect.height, height), zoom });
  }

  const aim = useEffectEvent(() => {
    const first = rects.get(current ?? "") ?? rects.values().next().value;
    if (!first || !width || !height) return;
    const whole = getViewportForBounds(boundsOf([...rects.values()]), width, height, 0, 1, PADDING);
    if (whole.zoom >= LEAST_ZOOM) {
      void flow.setViewport(whole);
    } else if (hasAimed.current) {
      reveal(current);
    } else {
      const zoom = ZOOM_IN_LARGE_GRAPH;
      void flow.setViewport({
        x: width / 2 - (first.x + first.width / 2) * zoom,
        y: 3 * MARGIN - first.y * zoom,
        zoom,
      });
    }
    hasAimed.current = true;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the occasions for it.
  useEffect(() => aim(), [shape, width, height]);
  return reveal;
}
