import {
  Activity,
  Brain,
  CalendarClock,
  Earth,
  type LucideIcon,
  MessageCircle,
  Settings,
  SlidersHorizontal,
  Users,
  Workflow,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import { Chat } from "~/chat/Chat.tsx";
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
  // The first screen comes with the shell, which spares a round trip.
  { path: "chat", label: t.chat, icon: MessageCircle, View: Chat },
  { path: "runs", label: t.runs, icon: Activity, View: lazy(() => import("~/runs/Runs.tsx")) },
  { path: "teams", label: t.teams, icon: Users, View: lazy(() => import("~/teams/Teams.tsx")) },
  { path: "workflows", label: t.workflows, icon: Workflow, View: lazy(() => import("~/editor/Workflows.tsx")) },
  { path: "worlds", label: t.worlds, icon: Earth, View: lazy(() => import("~/worlds/Worlds.tsx")) },
  { path: "jobs", label: t.jobs, icon: CalendarClock, View: lazy(() => import("~/jobs/Jobs.tsx")) },
  { path: "memory", label: t.memory, icon: Brain, View: lazy(() => import("~/memory/Memory.tsx")) },
  { path: "operator", label: t.operator, icon: SlidersHorizontal, View: lazy(() => import("~/operator/Operator.tsx")) },
  { path: "settings", label: t.settings, icon: Settings, View: lazy(() => import("~/settings/Settings.tsx")) },
];
