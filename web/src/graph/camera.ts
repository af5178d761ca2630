import { getViewportForBounds, useReactFlow, useViewportStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import { boundsOf, type Rect } from "./layout.ts";

/** Any smaller, and the boxes cannot be read. */
const LEAST_ZOOM = 0.5;
const ZOOM_IN_LARGE_GRAPH = 0.75;
const MARGIN = 16;
const PADDING = { x: "16px", top: "60px", bottom: "32px" } as const;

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
    if (!rect || !hasAimed.current) return;
    const { x, y, zoom } = flow.getViewport();
    const within = (shift: number, start: number, length: number, room: number) =>
      Math.max(MARGIN - start * zoom, Math.min(shift, room - MARGIN - (start + length) * zoom));
    void flow.setViewport({ x: within(x, rect.x, rect.width, width), y: within(y, rect.y, rect.height, height), zoom });
  }

  const aim = useEffectEvent(() => {
    const first = rects.get(current ?? "") ?? rects.values().next().value;
    if (!first || !width || !height) return;
    const bounds = boundsOf([...rects.values()]);
    const whole = getViewportForBounds(bounds, width, height, 0, 1, PADDING);
    if (whole.zoom >= LEAST_ZOOM) {
      void flow.setViewport(whole);
    } else if (hasAimed.current) {
      reveal(current);
    } else {
      const zoom = ZOOM_IN_LARGE_GRAPH;
      const centre = (start: number, length: number, room: number) => room / 2 - (start + length / 2) * zoom;
      const across = bounds.width * zoom <= width ? bounds : first;
      const y = Math.min(centre(first.y, first.height, height), 4 * MARGIN - bounds.y * zoom);
      void flow.setViewport({ x: centre(across.x, across.width, width), y, zoom });
    }
    hasAimed.current = true;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the occasions for it.
  useEffect(() => aim(), [shape, width, height]);
  const follow = useEffectEvent(reveal);
  useEffect(() => follow(current), [current]);
  return reveal;
}
