import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { type Got, useAction, useGet } from "~/api/query.ts";
import { relative } from "~/format.ts";
import { Copyable } from "~/ui/Copyable.tsx";
import {
  Avatar,
  Badge,
  Button,
  common,
  confirm,
  Form,
  IconButton,
  Input,
  List,
  Row,
  Section,
  Select,
  Sheet,
} from "~/ui/index.ts";
import { t } from "./text.ts";

type Provider = Got<"/api/operator/providers">[number];

export function Keys() {
  return (
    <>
      <Providers />
      <ApiKeys />
    </>
  );
}

function Providers() {
  const [opened, setOpened] = useState<Provider>();
  return (
    <Section title={t.providers}>
      <List>
        {useGet("/api/operator/providers").map((provider) => (
          <Row
            key={provider.name}
            title={provider.name}
            detail={`${provider.host} · ${t.keyCount(provider.keys)}`}
            lead={<Avatar name={provider.name} />}
            trail={provider.is_replaced && <Badge tone="accent">{t.replaced}</Badge>}
            onClick={() => setOpened(provider)}
          />
        ))}
      </List>
      <p className="note">{t.providersHint}</p>
      {opened && <Replacement provider={opened} onClose={() => setOpened(undefined)} />}
    </Section>
  );
}

function Replacement({ provider, onClose }: { provider: Provider; onClose: () => void }) {
  const [key, setKey] = useState("");
  const params = { path: { name: provider.name } };
  const replace = useAction(
    () => api.PUT("/api/operator/providers/{name}/key", { params, body: { key } }).then(onClose),
    common.saved,
  );
  const reset = useAction(
    () => api.DELETE("/api/operator/providers/{name}/key", { params }).then(onClose),
    common.saved,
  );
  return (
    <Sheet title={provider.name} onClose={onClose}>
      <Form onSubmit={() => replace.run()}>
        <Input
          label={t.newKey}
          hint={t.goesTo(provider.host)}
          type="password"
          autoComplete="new-password"
          required
          value={key}
          onChange={setKey}
        />
        <div className="actions">
          {provider.is_replaced && (
            <Button busy={reset.busy} onClick={() => reset.run()}>
              {t.reset}
            </Button>
          )}
          <Button type="submit" kind="primary" busy={replace.busy}>
            {common.save}
          </Button>
        </div>
      </Form>
    </Sheet>
  );
}

function ApiKeys() {
  const keys = useGet("/api/operator/keys");
  const [isMaking, setMaking] = useState(false);
  const revoke = useAction(async (id: string) => {
    if (await confirm({ title: t.revokeQuestion(id), body: t.revokeBody, action: t.revoke })) {
      await api.DELETE("/api/operator/keys/{id}", { params: { path: { id } } });
    }
  });
  const action = (
    <Button small icon={Plus} onClick={() => setMaking(true)}>
      {t.newKey}
    </Button>
  );
  return (
    <Section title={t.apiKeys} action={action}>
      {keys.length > 0 && (
        <List>
          {keys.map(({ id, person, label, created_at }) => (
            <Row
              key={id}
              title={label || id}
              detail={`${person} · ${relative(created_at)}`}
              lead={<KeyRound />}
              trail={<IconButton label={`${t.revoke} ${label || id}`} icon={Trash2} onClick={() => revoke.run(id)} />}
            />
          ))}
        </List>
      )}
      <p className="note">{t.apiKeysHint}</p>
      {isMaking && (
        <Sheet title={t.newKey} onClose={() => setMaking(false)}>
          <NewKey />
        </Sheet>
      )}
    </Section>
  );
}

function NewKey() {
  const people = useGet("/api/operator/people").filter((each) => !each.is_group);
  const [person, setPerson] = useState(people[0]?.id ?? "");
  const [label, setLabel] = useState("");
  const [secret, setSecret] = useState("");
  const make = useAction(async () => {
    setSecret((await answer(api.POST("/api/operator/keys", { body: { person, label } }))).secret);
  });
  if (secret) {
    return (
      <>
        <p className="muted">{t.secretHint}</p>
        <Copyable label={t.secret} value={secret} />
      </>
    );
  }
  return (
    <Form onSubmit={() => make.run()}>
      <Select label={t.person} value={person} onChange={setPerson}>
        {people.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Input label={t.label} value={label} onChange={setLabel} />
      <div className="actions">
        <Button type="submit" kind="primary" busy={make.busy}>
          {common.add}
        </Button>
      </div>
    </Form>
  );
}
