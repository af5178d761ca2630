import { Rocket } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Avatar, Badge, Button, Form, Input, List, Page, Row, Section, Sheet, toast } from "~/ui/index.ts";
import { type Engine, EnginePicker, RuntimePicker } from "./Pickers.tsx";
import { t } from "./text.ts";

export function Deploy({ name: template }: { name: string }) {
  const path = { name: template };
  const { title, emoji, description, deliverable, roster } = useGet("/api/templates/{name}", { path });
  const [name, setName] = useState("");
  const [runtime, setRuntime] = useState("");
  const [picks, setPicks] = useState<Record<string, Engine>>({});
  const [editing, setEditing] = useState<(typeof roster)[number]>();
  const engineOf = (member: (typeof roster)[number]) =>
    picks[member.name] ?? { runtime: runtime || member.runtime, model: "" };

  const deploy = useAction(async () => {
    const members = Object.entries(picks).map(([name, { runtime, model }]) => [
      name,
      { runtime, model: model || undefined },
    ]);
    const body = {
      name: name.trim() || undefined,
      runtime: runtime || undefined,
      members: Object.fromEntries(members),
    };
    const { team, notes } = await answer(api.POST("/api/templates/{name}/deploy", { params: { path }, body }));
    if (notes.length) toast(notes.join(" "), "danger");
    go(href("teams", team.id, roster.length ? "chat" : "members"), { replace: true });
  });

  return (
    <Page title={title} back={href("teams", "new")}>
      <div className="card tile">
        <Avatar name={title} size="large">
          {emoji}
        </Avatar>
        <h2>{description}</h2>
        {deliverable && (
          <p className="muted">
            <b>{t.deliverable}</b> {deliverable}
          </p>
        )}
      </div>
      <Form onSubmit={() => deploy.run()}>
        {roster.length > 0 && (
          <Section title={t.roster} action={<span className="note">{t.rosterHelp}</span>}>
            <List>
              {roster.map((member) => (
                <Row
                  key={member.name}
                  lead={<Avatar name={member.name}>{member.emoji}</Avatar>}
                  title={
                    <>
                      {member.name} {member.leads && <Badge tone="warning">{t.leader}</Badge>}
                    </>
                  }
                  detail={member.role}
                  trail={<Badge>{engineOf(member).model || engineOf(member).runtime}</Badge>}
                  onClick={() => setEditing(member)}
                />
              ))}
            </List>
          </Section>
        )}
        <div className="pair">
          <Input label={t.teamName} placeholder={template} value={name} onChange={setName} />
          <RuntimePicker label={t.runtimeForAll} unset={t.suggested} value={runtime} onChange={setRuntime} />
        </div>
        <p className="note">{t.deployHelp}</p>
        <div className="actions stuck">
          <Button kind="primary" type="submit" icon={Rocket} busy={deploy.busy}>
            {t.deploy}
          </Button>
        </div>
      </Form>
      {editing && (
        <Sheet title={editing.name} onClose={() => setEditing(undefined)}>
          <p className="muted">{editing.role}</p>
          <EnginePicker
            value={engineOf(editing)}
            onChange={(engine) => setPicks({ ...picks, [editing.name]: engine })}
          />
          <Button kind="primary" onClick={() => setEditing(undefined)}>
            {t.done}
          </Button>
        </Sheet>
      )}
    </Page>
  );
}
