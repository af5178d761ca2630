import { Plus, Settings2, UserPlus } from "lucide-react";
import { type ComponentProps, lazy, useState } from "react";
import { facts } from "~/format.ts";
import { href } from "~/route.ts";
import { Boundary, IconButton, Page, Sheet, Tabs } from "~/ui/index.ts";
import { Board } from "./Board.tsx";
import { Brief } from "./Brief.tsx";
import { Hire, Members } from "./Members.tsx";
import { TaskForm } from "./TaskSheet.tsx";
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
  const [sheet, setSheet] = useState<"settings" | "task" | "member">();
  const close = () => setSheet(undefined);
  const { path: shown, View } = parts.find(({ path }) => path === part) ?? parts[0];
  const tabs = parts.map(({ path }) => ({ label: t[path], href: href("teams", id, path), current: path === shown }));
  const working = team.members.filter((member) => member.isWorking).length;
  const primaries: Record<string, ComponentProps<typeof Page>["primary"]> = {
    board: { label: t.newTask, icon: Plus, onClick: () => setSheet("task") },
    members: { label: t.hire, icon: UserPlus, onClick: () => setSheet("member") },
  };
  return (
    <Page
      fill
      title={team.name}
      subtitle={facts(t.size(team.members.length), working && t.working(working))}
      back={href("teams")}
      actions={<IconButton label={t.settings} icon={Settings2} onClick={() => setSheet("settings")} />}
      primary={primaries[shown]}
      tabs={<Tabs label={t.parts} tabs={tabs} />}
    >
      <Boundary key={shown}>
        <View team={team} />
      </Boundary>
      {sheet === "task" && (
        <Sheet title={t.newTask} onClose={close}>
          <TaskForm team={team} onDone={close} />
        </Sheet>
      )}
      {sheet === "member" && (
        <Sheet title={t.hire} onClose={close}>
          <Hire teamId={team.id} />
        </Sheet>
      )}
      {sheet === "settings" && (
        <Sheet title={t.settings} onClose={close}>
          <TeamSettings team={team} onDone={close} />
        </Sheet>
      )}
    </Page>
  );
}
