import { Earth, type LucideIcon, SlidersHorizontal, Workflow } from "lucide-react";
import { type ComponentType, lazy } from "react";
import { t } from "./text.ts";

type Screen = {
  /** The first segment of its routes. The view reads the rest itself. */
  path: string;
  label: string;
  icon: LucideIcon;
  View: ComponentType;
};

/** In the order of the navigation. A phone's bar has the first four, and the rest under "More". */
export const screens: Screen[] = [
  { path: "workflows", label: t.workflows, icon: Workflow, View: lazy(() => import("~/editor/Workflows.tsx")) },
  { path: "worlds", label: t.worlds, icon: Earth, View: lazy(() => import("~/worlds/Worlds.tsx")) },
  { path: "operator", label: t.operator, icon: SlidersHorizontal, View: lazy(() => import("~/operator/Operator.tsx")) },
];
