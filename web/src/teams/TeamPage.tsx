import { Settings2 } from "lucide-react";
import { lazy, useState } from "react";
import { href } from "~/route.ts";
import { Boundary, IconButton, Page, Sheet, Tabs } from "~/ui/index.ts";
import { Board } from "./Board.tsx";
import { Brief } from "./Brief.tsx";
import { Members } from "./Members.tsx";
import { TeamChat } from "./TeamChat.tsx";
import { TeamSettings } from "./TeamSettings.tsx";
import { type Team, useTeam } from "./team.ts";
import { t } from "./text.ts";

const TeamGraph = lazy(() => import("~/graph/TeamGraph.tsx"));

const parts = [
  { path: "chat", View: TeamChat },
  { path: "board", View: Board },
  { path: "members", View: Members },
  { path: "graph", View: ({ team }: { team: Team }) => <TeamGraph team={team.id} /> },
  { path: "brief", View: Brief },
] as const;

export function TeamPage({ id, part }: { id: string; part?: string }) {
  const team = useTeam(id);
  const [isSetting, setSetting] = useState(false);
  const { path: shown, View } = parts.find(({ path }) => path === part) ?? parts[0];
  const tabs = parts.map(({ path }) => ({ label: t[path], href: href("teams", id, path), current: path === shown }));
  const working = team.members.filter((member) => member.isWorking).length;
  return (
    <Page
      fill
      title={team.name}
      subtitle={[t.size(team.members.length), working && t.working(working)].filter(Boolean).join(" · ")}
      back={href("teams")}
      actions={<IconButton label={t.settings} icon={Settings2} onClick={() => setSetting(true)} />}
      tabs={<Tabs label={t.parts} tabs={tabs} />}
    >
      <Boundary key={shown}>
        <View team={team} />
      </Boundary>
      {isSetting && (
        <Sheet title={t.settings} onClose={() => setSetting(false)}>
          <TeamSettings team={team} onDone={() => setSetting(false)} />
        </Sheet>
      )}
    </Page>
  );
}
