import { UserMinus, UserPlus, Users } from "lucide-react";
import { Fragment, useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Copyable } from "~/ui/Copyable.tsx";
import { Avatar, Badge, Button, common, confirm, IconButton, List, Row, Section, Sheet } from "~/ui/index.ts";
import { t } from "./text.ts";

const makeInvitation = () => answer(api.POST("/api/operator/invitations"));

export function People() {
  const people = useGet("/api/operator/people");
  const [invitation, setInvitation] = useState<Awaited<ReturnType<typeof makeInvitation>>>();
  const invite = useAction(async () => setInvitation(await makeInvitation()));
  const remove = useAction(async ({ id, name }: { id: string; name: string }) => {
    if (await confirm({ title: t.removeQuestion(name), body: t.removeBody, action: common.remove })) {
      await api.DELETE("/api/operator/people/{id}", { params: { path: { id } } });
    }
  });
  const action = (
    <Button small icon={UserPlus} busy={invite.busy} onClick={() => invite.run()}>
      {t.invite}
    </Button>
  );
  return (
    <Section title={t.people} action={action}>
      <List>
        {people.map(({ id, name, accounts, is_group, standing }) => (
          <Row
            key={id}
            title={name}
            detail={accounts.join(" · ")}
            lead={<Avatar name={name}>{is_group && <Users />}</Avatar>}
            trail={
              <>
                <Badge tone={standing === "operator" ? "accent" : "neutral"}>{t[standing]}</Badge>
                {standing === "invited" && (
                  <IconButton
                    label={`${common.remove} ${name}`}
                    icon={UserMinus}
                    onClick={() => remove.run({ id, name })}
                  />
                )}
              </>
            }
          />
        ))}
      </List>
      {invitation && (
        <Sheet title={t.invitation} onClose={() => setInvitation(undefined)}>
          <p className="muted">{t.invitationHint(invitation.hours)}</p>
          <Copyable label={t.code} value={invitation.code} />
          {invitation.ways.map(({ bot, person, group }) => (
            <Fragment key={bot}>
              {person && <Copyable label={t.forPerson(bot)} value={person} />}
              {group && <Copyable label={t.forGroup(bot)} value={group} />}
            </Fragment>
          ))}
        </Sheet>
      )}
    </Section>
  );
}
