import { useQuery } from "@tanstack/react-query";
import { ArrowUpRight, Spline, Users } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { drafts } from "~/api/live.ts";
import { get, queries, useAction, useGet } from "~/api/query.ts";
import { href } from "~/route.ts";
import { useSignal } from "~/signal.ts";
import { Facts } from "~/ui/Facts.tsx";
import { Button, Empty, IconButton } from "~/ui/index.ts";
import { Flow, type Selection } from "./Flow.tsx";
import { Inspector } from "./Inspector.tsx";
import type { Point } from "./layout.ts";
import { type Agent, drawRoster, type Roster } from "./roster.tsx";
import { t } from "./text.ts";

/** One team at work, or with no `team` the atlas of them all. */
export default function TeamGraph({ team }: { team?: string }) {
  const roster = useGet("/api/graph", { query: { team } });
  const params = { path: { name: team ?? "atlas" } };
  const { positions } = useGet("/api/positions/{name}", params);
  const writing = useSignal(drafts);
  const [selection, setSelection] = useState<Selection>();
  const find = (id: string | undefined) => roster.agents.find((agent) => agent.id === id);

  const keep = useAction((body: { positions: Record<string, Point> }) =>
    api.PUT("/api/positions/{name}", { params, body }),
  );
  function place(positions: Record<string, Point>) {
    queries.setQueryData(get("/api/positions/{name}", params).queryKey, { positions });
    keep.run({ positions });
  }
  const route = useAction(addRoute, t.routed);
  function connect(...ids: [string, string]) {
    const [from, to] = ids.map(find);
    if (from && to) route.run({ from, to });
  }

  if (roster.agents.length === 0) {
    return (
      <Empty icon={Users} title={t.nobody}>
        {t.nobodyHint}
      </Empty>
    );
  }
  const draftOf = ({ id }: Agent) => writing.find((draft) => draft.agent === id)?.text;
  const { boxes, arrows, halos } = drawRoster(roster, { positions, current: selection?.id, draftOf });
  const agent = selection?.isConnecting ? undefined : find(selection?.id);
  return (
    <div className="stage">
      <Flow
        label={team ? t.teamGraph : t.atlas}
        direction="right"
        {...{ boxes, arrows, selection }}
        halos={team ? [] : halos}
        onSelect={setSelection}
        onConnect={connect}
        onPlace={place}
      />
      {agent && <Details key={agent.id} {...{ agent, roster }} draft={draftOf(agent)} onSelect={setSelection} />}
    </div>
  );
}

/** A member's routes are the names that its AGENTS.md mentions. */
async function addRoute({ from, to }: { from: Agent; to: Agent }) {
  if (from.routes.includes(to.id)) return;
  const params = { path: { id: from.id } };
  const { files } = await answer(api.GET("/api/agents/{id}", { params }));
  const notes = `${files?.["AGENTS.md"] ?? ""}\n${t.route(to.name)}`.trim();
  await api.PATCH("/api/agents/{id}", { params, body: { files: { "AGENTS.md": notes } } });
}

type DetailsProps = { agent: Agent; roster: Roster; draft?: string; onSelect: (selection: Selection) => void };

function Details({ agent, roster, draft, onSelect }: DetailsProps) {
  // It must not suspend, which would take the graph with it.
  const skills = useQuery(get("/api/choices")).data?.skills ?? [];
  const team = agent.teamId ?? roster.teams[0]?.id;
  const routes = roster.agents.filter(({ id }) => agent.routes.includes(id));
  const names = (named: { name: string }[]) => named.map(({ name }) => name).join(", ");
  const actions = (
    <>
      <Button small icon={Spline} onClick={() => onSelect({ id: agent.id, isConnecting: true })}>
        {t.connect}
      </Button>
      {team && <IconButton label={t.open} icon={ArrowUpRight} href={href("teams", team, "agents", agent.id)} />}
    </>
  );
  return (
    <Inspector title={`${agent.emoji} ${agent.name}`} actions={actions} onClose={() => onSelect(undefined)}>
      <p className="muted">{agent.role}</p>
      <Facts
        facts={[
          [t.task, agent.task],
          [t.working, draft],
          [t.runtime, agent.runtime],
          [t.model, agent.model ?? t.usualModel],
          [t.skills, agent.runtime === "native" ? names(skills) : null],
          [t.routes, names(routes)],
        ]}
      />
    </Inspector>
  );
}
