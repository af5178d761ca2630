import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Button, common, confirm, Form, Input, Select, Switch } from "~/ui/index.ts";
import { type Team, useTeams } from "./team.ts";
import { t } from "./text.ts";

export function TeamSettings({ team, onDone }: { team: Team; onDone: () => void }) {
  const stored = useTeams().find(({ id }) => id === team.id);
  const path = { id: team.id };
  const [name, setName] = useState(team.name);
  const [icon, setIcon] = useState(team.icon);
  const [leader, setLeader] = useState(stored?.leaderAgentId ?? "");
  const collections = useGet("/api/choices").colours;
  const [colours, setColours] = useState(stored?.colorCollectionId ?? collections[0]);
  const [isArchived, setArchived] = useState(Boolean(stored?.isArchived));
  const save = useAction(async () => {
    await api.PATCH("/api/teams/{id}", {
      params: { path },
      body: { name, icon, leaderAgentId: leader || null, colorCollectionId: colours, isArchived },
    });
    onDone();
  }, common.saved);
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteTeam(team.name), body: t.deleteTeamHelp, action: common.delete }))) return;
    await api.DELETE("/api/teams/{id}", { params: { path, query: { deleteAgents: true } } });
    go(href("teams"), { replace: true });
  });
  return (
    <Form onSubmit={() => save.run()}>
      <div className="pair named">
        <Input label={t.emoji} required value={icon} onChange={setIcon} />
        <Input label={common.name} required value={name} onChange={setName} />
      </div>
      <Select label={t.leader} value={leader} onChange={setLeader}>
        <option value="">{t.firstMember}</option>
        {team.members.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Select label={t.colours} value={colours} onChange={setColours}>
        {collections.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <Switch label={t.isArchived} hint={t.archiveHelp} checked={isArchived} onChange={setArchived} />
      <div className="actions">
        <Button kind="danger" icon={Trash2} busy={remove.busy} onClick={() => remove.run()}>
          {common.delete}
        </Button>
        <Button kind="primary" type="submit" busy={save.busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}
