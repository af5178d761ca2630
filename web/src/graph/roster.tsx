/** Teams as boxes and arrows: a tree from the universal leader, through each team's lead, to its members. */

import { Crown } from "lucide-react";
import type { Got } from "~/api/query.ts";
import { Badge } from "~/ui/index.ts";
import type { Halo } from "./Flow.tsx";
import type { Point } from "./layout.ts";
import type { Arrow, Box } from "./parts.tsx";
import { t } from "./text.ts";

export type Roster = Got<"/api/graph">;
export type Agent = Roster["agents"][number];

interface Look {
  positions: Record<string, Point>;
  /** The member whose routes are shown. Everyone's at once would be a thicket. */
  current: string | undefined;
  /** What a member is writing now. */
  draftOf: (agent: Agent) => string | undefined;
}

export function drawRoster({ teams, agents }: Roster, { positions, current, draftOf }: Look) {
  const universal = agents.find((agent) => agent.isUniversal);
  const arrows: Arrow[] = [];
  const halos: Halo[] = [];
  const lead = (from: Agent | undefined, to: Agent) =>
    from && from !== to && arrows.push({ from: from.id, to: to.id, className: to.isWorking ? "lit" : "" });
  for (const { id, name, icon, color, leaderId } of teams) {
    const members = agents.filter((agent) => agent.teamId === id && agent !== universal);
    const leader = members.find((agent) => agent.id === leaderId);
    for (const member of members) lead(leader && member !== leader ? leader : universal, member);
    if (members.length > 0)
      halos.push({ id, label: `${icon} ${name}`, tint: color, boxes: members.map(({ id }) => id) });
  }
  const routes = agents.find(({ id }) => id === current)?.routes ?? [];
  for (const to of routes) {
    const isNew = current && !arrows.some((arrow) => arrow.from === current && arrow.to === to);
    if (isNew && agents.some(({ id }) => id === to))
      arrows.push({ from: current, to, className: "maybe lit", isAside: true });
  }
  const leads = (agent: Agent) => agent === universal || teams.some(({ leaderId }) => leaderId === agent.id);
  const boxes = agents.map((agent) => ({
    ...boxOf(agent, leads(agent), draftOf(agent)),
    position: positions[agent.id],
  }));
  return { boxes, arrows, halos };
}

const LONGEST_DRAFT = 56;

function boxOf({ id, name, emoji, role, runtime, tint, isWorking, task }: Agent, leads: boolean, draft?: string): Box {
  const content = (
    <>
      <span className="line">
        <span className="face" aria-hidden>
          {emoji}
        </span>
        <strong>{name}</strong>
        {leads && <Crown role="img" aria-label={t.leader} aria-hidden={false} className="muted" />}
      </span>
      <span className="note single">{draft ? `…${draft.slice(-LONGEST_DRAFT)}` : (task ?? role)}</span>
      <span className="line">
        <Badge tone={isWorking ? "accent" : "neutral"} live={isWorking}>
          {isWorking ? t.working : t.idle}
        </Badge>
        <span className="name note single">{runtime}</span>
      </span>
    </>
  );
  return { id, name, content, tint, className: isWorking ? "accent" : "", width: 200, height: 100 };
}
