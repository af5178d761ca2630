import { UserPlus } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Feed } from "~/ui/conversation.tsx";
import { Avatar, Badge, Button, common, Empty, Form, Input, List, Row, TextArea } from "~/ui/index.ts";
import type { Team } from "./team.ts";
import { t } from "./text.ts";

export function Members({ team }: { team: Team }) {
  return (
    <Feed fromTop label={t.members}>
      {team.members.length ? (
        <List>
          {team.members.map(({ id, name, emoji, tint, role, isWorking }) => (
            <Row
              key={id}
              href={href("teams", team.id, "agents", id)}
              lead={
                <Avatar name={name} tint={tint}>
                  {emoji}
                </Avatar>
              }
              title={
                <>
                  {name} {id === team.leaderId && <Badge tone="warning">{t.leader}</Badge>}
                </>
              }
              detail={role}
              trail={
                isWorking && (
                  <Badge tone="accent" live>
                    {t.atWork}
                  </Badge>
                )
              }
            />
          ))}
        </List>
      ) : (
        <Empty icon={UserPlus} title={t.noMembers}>
          {t.noMembersHelp}
        </Empty>
      )}
    </Feed>
  );
}

export function Hire({ teamId }: { teamId: string }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState("");
  const hire = useAction(async () => {
    const { id } = await answer(api.POST("/api/agents", { body: { name, role, teamId } }));
    go(href("teams", teamId, "agents", id));
  });
  return (
    <Form onSubmit={() => hire.run()}>
      <Input label={common.name} required value={name} onChange={setName} />
      <TextArea label={t.role} rows={3} value={role} onChange={setRole} />
      <Button kind="primary" type="submit" busy={hire.busy}>
        {common.add}
      </Button>
    </Form>
  );
}
