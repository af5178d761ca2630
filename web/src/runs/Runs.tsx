import { Activity, type LucideIcon, MessagesSquare, Plus, Users } from "lucide-react";
import { answer, api } from "~/api/client.ts";
import { usePages } from "~/api/pages.ts";
import { dollars, facts, relative } from "~/format.ts";
import { go, href, useRoute } from "~/route.ts";
import { Avatar, Button, common, Empty, List, Page, Row, Section, Sheet } from "~/ui/index.ts";
import { Ask } from "./Ask.tsx";
import { RunBadge } from "./RunBadge.tsx";
import { RunPage } from "./RunPage.tsx";
import { t } from "./text.ts";

const icons: Record<string, LucideIcon> = { oasis: MessagesSquare, team: Users };

export default function Runs() {
  const [, id, part] = useRoute();
  if (id && id !== "new") return <RunPage id={id} part={part} />;
  return (
    <Page title={t.runs} primary={{ label: t.ask, icon: Plus, href: href("runs", "new") }}>
      <RunList />
      {id && (
        <Sheet title={t.ask} onClose={() => go(href("runs"), { replace: true })}>
          <Ask />
        </Sheet>
      )}
    </Page>
  );
}

function RunList() {
  const { pages, earlier } = usePages(["/api/runs"], (before) =>
    answer(api.GET("/api/runs", { params: { query: { before } } })),
  );
  const runs = pages.flatMap((page) => page.runs);
  if (!runs.length)
    return (
      <Empty icon={Activity} title={t.none}>
        {t.noneHelp}
      </Empty>
    );
  const groups = Object.groupBy(runs, ({ status }) =>
    ["running", "waiting", "paused"].includes(status) ? "open" : "ended",
  );
  return (
    <>
      {(["open", "ended"] as const).map(
        (group) =>
          groups[group] && (
            <Section key={group} title={t[group]}>
              <List>
                {groups[group].map(({ id, kind, title, status, started_at, usage }) => {
                  const Icon = icons[kind] ?? Activity;
                  return (
                    <Row
                      key={id}
                      href={href("runs", id)}
                      lead={
                        <Avatar name={kind}>
                          <Icon />
                        </Avatar>
                      }
                      title={title}
                      detail={facts(relative(started_at), usage.cost && dollars(usage.cost))}
                      trail={<RunBadge status={status} />}
                    />
                  );
                })}
              </List>
            </Section>
          ),
      )}
      {earlier && (
        <Button kind="quiet" onClick={earlier}>
          {common.earlier}
        </Button>
      )}
    </>
  );
}
