import { Network, Plus, Users } from "lucide-react";
import { lazy } from "react";
import { useGet } from "~/api/query.ts";
import { href, useRoute } from "~/route.ts";
import { Avatar, Badge, Button, Empty, Page, Section } from "~/ui/index.ts";
import { AgentPage } from "./AgentPage.tsx";
import { Catalogue } from "./Catalogue.tsx";
import { Deploy } from "./Deploy.tsx";
import { TeamPage } from "./TeamPage.tsx";
import { useTeams } from "./team.ts";
import { t } from "./text.ts";
import "./teams.css";

const Atlas = lazy(() => import("~/graph/TeamGraph.tsx"));

export default function Teams() {
  const [, id, part, item] = useRoute();
  if (id === "new") return part ? <Deploy key={part} name={part} /> : <Catalogue />;
  if (id === "atlas")
    return (
      <Page fill title={t.atlas} back={href("teams")}>
        <Atlas />
      </Page>
    );
  if (id && part === "agents" && item) return <AgentPage key={item} team={id} id={item} />;
  if (id) return <TeamPage id={id} part={part} />;
  return (
    <Page
      title={t.teams}
      actions={
        <Button kind="quiet" icon={Network} href={href("teams", "atlas")}>
          {t.atlas}
        </Button>
      }
      primary={{ label: t.newTeam, icon: Plus, href: href("teams", "new") }}
    >
      <TeamList />
    </Page>
  );
}

function TeamList() {
  const { active, archived } = Object.groupBy(useTeams(), (team) => (team.isArchived ? "archived" : "active"));
  if (!active && !archived)
    return (
      <Empty icon={Users} title={t.none}>
        {t.noneHelp}
      </Empty>
    );
  return (
    <>
      {active && <Cards teams={active} />}
      {archived && (
        <Section title={t.archived}>
          <Cards teams={archived} />
        </Section>
      )}
    </>
  );
}

function Cards({ teams }: { teams: ReturnType<typeof useTeams> }) {
  const byTeam = Map.groupBy(useGet("/api/graph").agents, (agent) => agent.teamId);
  return (
    <div className="grid">
      {teams.map(({ id, name, icon, color, agentCount }) => {
        const members = byTeam.get(id) ?? [];
        const working = members.filter((member) => member.isWorking).length;
        return (
          <a key={id} className="card tile" href={href("teams", id)}>
            <Avatar name={name} tint={color} size="large">
              {icon}
            </Avatar>
            <div>
              <h2>{name}</h2>
              <p className="note">{t.size(agentCount)}</p>
            </div>
            <div className="faces">
              {members.slice(0, 6).map(({ id, name, emoji, tint }) => (
                <Avatar key={id} name={name} tint={tint} size="small">
                  {emoji}
                </Avatar>
              ))}
              {working > 0 && (
                <Badge tone="accent" live>
                  {t.working(working)}
                </Badge>
              )}
            </div>
          </a>
        );
      })}
    </div>
  );
}
