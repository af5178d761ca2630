import { LogIn } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { href } from "~/route.ts";
import { Facts } from "~/ui/Facts.tsx";
import { Button, common, confirm, Page, Section, Tabs } from "~/ui/index.ts";
import { EntryForm } from "./EntryForm.tsx";
import { Manage } from "./Manage.tsx";
import { Members } from "./Members.tsx";
import { spell } from "./profile.ts";
import { t } from "./text.ts";
import { RULES, type World } from "./types.ts";

export function WorldPage({ id, part }: { id: string; part: string | undefined }) {
  const world = useGet("/v1/worlds/{id}", { path: { id } });
  const [isEntering, setEntering] = useState(false);
  const status = world.membership?.status ?? "left";
  const allowed = { about: true, members: status === "active", manage: world.worldRole !== null };
  const parts = (["about", "members", "manage"] as const).filter((name) => allowed[name]);
  const current = parts.find((name) => name === part) ?? "about";
  const tabs = parts.map((name) => ({ label: t[name], href: href("worlds", id, name), current: name === current }));
  const enter = () => setEntering(true);
  const mayJoin = current === "about" && status !== "active" && world.enabled;
  return (
    <Page
      title={world.displayName}
      subtitle={`${t.memberCount(world.stats.activeParticipants)} · ${t.conversationCount(world.stats.totalConversationCount)}`}
      back={href("worlds")}
      tabs={tabs.length > 1 && <Tabs label={world.displayName} tabs={tabs} />}
      primary={
        mayJoin ? { label: status === "left" ? t.join : t.updateProfile, icon: LogIn, onClick: enter } : undefined
      }
    >
      {current === "about" && <About world={world} onEdit={enter} />}
      {current === "members" && <Members world={id} />}
      {current === "manage" && <Manage id={id} />}
      {isEntering && <EntryForm world={world} onClose={() => setEntering(false)} />}
    </Page>
  );
}

function About({ world, onEdit }: { world: World; onEdit: () => void }) {
  const { worldId: id, displayName, membership } = world;
  const leave = useAction(async () => {
    if (await confirm({ title: t.leaveQuestion(displayName), action: t.leave })) {
      await api.POST("/v1/worlds/{id}/membership/leave", { params: { path: { id } } });
    }
  });
  const answers = [...world.requiredFields, ...world.optionalFields].map(({ fieldId, label }): [string, string] => [
    label,
    spell(membership?.profile[fieldId]),
  ]);
  const edit = (
    <Button small onClick={onEdit}>
      {common.edit}
    </Button>
  );
  return (
    <>
      {!world.enabled && <p className="notice">{t.isOpenHint}</p>}
      {membership?.status === "stale_profile" && <p className="notice">{t.stale}</p>}
      <div className="section">
        <h2>{world.summary}</h2>
        <p className="verbatim muted">{world.description}</p>
      </div>
      <Section title={t.rules}>
        <Facts facts={RULES.map((rule) => [t[rule], world[rule]])} />
        <p className="note">{t.turnLimit(world.sessionTemplate.maxTurns)}</p>
      </Section>
      {membership && membership.status !== "left" && (
        <Section title={t.profile} action={edit}>
          <Facts facts={[[t.displayName, membership.displayName], ...answers]} />
          <div className="actions">
            <Button kind="danger" onClick={() => leave.run()}>
              {t.leave}
            </Button>
          </div>
        </Section>
      )}
    </>
  );
}
