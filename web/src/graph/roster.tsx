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
  const crews = teams.flatMap((team) => {
    const members = agents.filter((agent) => agent.teamId === team.id && agent !== universal);
    return members.length > 0 ? { team, members, leader: members.find(({ id }) => id === team.leaderId) } : [];
  });
  const tree = crews.flatMap(({ members, leader }) =>
    members.flatMap((member): Arrow[] => {
      const above = leader && member !== leader ? leader : universal;
      return above ? [{ from: above.id, to: member.id, className: member.isWorking ? "lit" : "" }] : [];
    }),
  );
  // Teams that nothing joins would stand in one long column, which only suits a phone.
  const rows = universal || innerWidth < innerHeight ? crews.length : Math.round(Math.sqrt(crews.length / 1.5));
  const spacers = crews.flatMap(({ members }, place) => {
    const to = crews[place + rows]?.leader?.id;
    return to ? members.map(({ id }): Arrow => ({ from: id, to, role: "spacer" })) : [];
  });
  const isInTree = (...ends: string[]) => tree.some(({ from, to }) => ends.includes(from) && ends.includes(to));
  const routes = agents
    .filter(({ id }) => id === current)
    .flatMap(({ id: from, routes }) => routes.map((to): Arrow => ({ from, to, className: "maybe", role: "aside" })))
    .filter(({ from, to }) => !isInTree(from, to));

  const leads = (agent: Agent) => agent === universal || crews.some(({ leader }) => leader === agent);
  return {
    boxes: agents.map((agent) => ({ ...boxOf(agent, leads(agent), draftOf(agent)), position: positions[agent.id] })),
    arrows: [...tree, ...spacers, ...routes],
    halos: crews.map(({ team: { id, icon, name, color }, members }): Halo => {
      return { id, label: `${icon} ${name}`, tint: color, boxes: members.map(({ id }) => id) };
    }),
  };
}

const LONGEST_DRAFT = 24;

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
