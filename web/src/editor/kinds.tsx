/** What each kind of step and of expert is called, and what it looks like. */

import {
  Cable,
  Flag,
  Globe,
  Hand,
  type LucideIcon,
  MessagesSquare,
  PenLine,
  UserRound,
  Users,
  UsersRound,
} from "lucide-react";
import { useGet } from "~/api/query.ts";
import { Avatar } from "~/ui/index.ts";
import { parseName } from "./model/names.ts";
import type { Step, Turn } from "./model/workflow.ts";
import { t } from "./text.ts";

export const ICONS = {
  expert: UserRound,
  session: MessagesSquare,
  external: Globe,
  openclaw: Cable,
  parallel: Users,
  all_experts: UsersRound,
  manual: PenLine,
  approve: Hand,
  unknown: Flag,
} satisfies Record<string, LucideIcon>;

export type Kind = keyof typeof ICONS;
export type Experts = ReturnType<typeof useExperts>;

/** An expert of the user's own or a preset has no icon, and shows as their initial. */
export type Face = { name: string; kind?: Kind };

export const useExperts = () => useGet("/experts").experts;

export function faceOfTurn({ expert }: Turn, experts: Experts): Face {
  const { form, head, id } = parseName(expert);
  const name = experts.find(({ tag }) => tag.toLowerCase() === head.toLowerCase())?.name ?? head;
  if (form === "own") return { name: head || id, kind: "session" };
  if (form !== "ext") return { name };
  return head.toLowerCase() === "openclaw"
    ? { name: t.openclaw, kind: "openclaw" }
    : { name: name || t.external, kind: "external" };
}

export function faceOfStep(step: Step, experts: Experts): Face {
  if (step.kind === "expert") return faceOfTurn(step.turn, experts);
  return { name: (step.kind === "manual" && step.author) || t[step.kind], kind: step.kind };
}

export function Portrait({ name, kind, size }: Face & { size?: "small" }) {
  const Icon = kind && ICONS[kind];
  return (
    <Avatar name={kind ?? name} size={size}>
      {Icon && <Icon />}
    </Avatar>
  );
}
