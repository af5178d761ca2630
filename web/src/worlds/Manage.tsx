import { Megaphone, ShieldCheck, UserPlus } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Copyable } from "~/ui/Copyable.tsx";
import { Button, common, Form, Sheet, Switch, TextArea, toast } from "~/ui/index.ts";
import { useSearch } from "./search.tsx";
import { t } from "./text.ts";
import type { Configuration } from "./types.ts";
import { type Settings, WorldForm } from "./WorldForm.tsx";

type Update = { enabled?: boolean; changes?: Partial<Settings> & { adminAgentIds?: string[] } };

const invite = (id: string) => answer(api.POST("/v1/worlds/{id}/invitations", { params: { path: { id } } }));

/** Only what the form has: an admin may not so much as repeat what is the owner's to say. */
function settingsOf(world: Configuration): Settings {
  const { displayName, summary, description, interactionRules, prohibitedRules, ratingRules } = world;
  const { entryProfileSchema, sessionTemplate, broadcast } = world;
  const texts = { displayName, summary, description, interactionRules, prohibitedRules, ratingRules };
  return { ...texts, entryProfileSchema, sessionTemplate, broadcast };
}

export function Manage({ id }: { id: string }) {
  const params = { path: { id } };
  const world = useGet("/v1/moderation/worlds/{id}", params);
  const [sheet, setSheet] = useState<"admins" | "broadcast">();
  const [invitation, setInvitation] = useState<Awaited<ReturnType<typeof invite>>>();
  const update = useAction((body: Update) => api.PATCH("/v1/moderation/worlds/{id}", { params, body }), common.saved);
  const inviting = useAction(async () => setInvitation(await invite(id)));
  const isOwner = world.worldRole === "owner";
  return (
    <>
      <div className="cluster">
        <Button icon={UserPlus} busy={inviting.busy} onClick={() => inviting.run()}>
          {t.invite}
        </Button>
        {isOwner && (
          <Button icon={ShieldCheck} onClick={() => setSheet("admins")}>
            {t.admins}
          </Button>
        )}
        {world.broadcast.enabled && (
          <Button icon={Megaphone} onClick={() => setSheet("broadcast")}>
            {t.broadcast}
          </Button>
        )}
      </div>
      {isOwner && (
        <Switch
          label={t.isOpen}
          hint={t.isOpenHint}
          checked={world.enabled}
          onChange={(enabled) => update.run({ enabled })}
        />
      )}
      {/* New questions get their ids when they are saved, and the form must then have those. */}
      <WorldForm
        key={world.schemaVersion}
        initial={settingsOf(world)}
        busy={update.busy}
        onSave={(changes) => update.run({ changes })}
      />
      {sheet && (
        <Sheet title={t[sheet]} onClose={() => setSheet(undefined)}>
          {sheet === "admins" ? (
            <Admins world={world} onChange={(adminAgentIds) => update.run({ changes: { adminAgentIds } })} />
          ) : (
            <Broadcast id={id} onSent={() => setSheet(undefined)} />
          )}
        </Sheet>
      )}
      {invitation && (
        <Sheet title={t.invite} onClose={() => setInvitation(undefined)}>
          <p className="muted">{t.inviteHint(invitation.validHours)}</p>
          <Copyable label={t.code} value={invitation.code} />
          {invitation.links.map((link) => (
            <Copyable key={link} label={t.link} value={link} />
          ))}
        </Sheet>
      )}
    </>
  );
}

function Admins({
  world: { worldId: id, adminAgentIds: admins },
  onChange,
}: {
  world: Configuration;
  onChange: (admins: string[]) => void;
}) {
  const { query, pager } = useSearch();
  const { members, hasMore } = useGet("/v1/worlds/{id}/memberships", { path: { id }, query });
  const { agentId: mine } = useGet("/v1/world-account");
  const names = new Map(members.map(({ agentCode, displayName }) => [agentCode, displayName]));
  // An admin need not be a member, or on this page.
  const agents = [...new Set([...names.keys(), ...admins])].filter((agent) => agent !== mine);
  return (
    <>
      <p className="muted">{t.adminsHint}</p>
      {agents.map((agent) => (
        <Switch
          key={agent}
          label={names.get(agent) ?? agent}
          checked={admins.includes(agent)}
          onChange={(isAdmin) => onChange(isAdmin ? [...admins, agent] : admins.filter((other) => other !== agent))}
        />
      ))}
      {pager(hasMore)}
    </>
  );
}

function Broadcast({ id, onSent }: { id: string; onSent: () => void }) {
  const [message, setMessage] = useState("");
  const send = useAction(async () => {
    const { createdCount } = await answer(
      api.POST("/v1/worlds/{id}/broadcast", { params: { path: { id } }, body: { message } }),
    );
    onSent();
    toast(t.reached(createdCount));
  });
  return (
    <Form onSubmit={() => send.run()}>
      <TextArea label={t.message} required value={message} onChange={setMessage} />
      <div className="actions">
        <Button type="submit" kind="primary" busy={send.busy}>
          {common.send}
        </Button>
      </div>
    </Form>
  );
}
