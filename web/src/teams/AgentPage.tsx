import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { type Got, useAction, useGet } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Document } from "~/ui/Document.tsx";
import { Button, common, confirm, Form, IconButton, Input, Page, Segments, TextArea } from "~/ui/index.ts";
import { EnginePicker } from "./Pickers.tsx";
import { t } from "./text.ts";

type Agent = Got<"/api/agents/{id}">;

const MAIN_FILE = "SOUL.md";

export function AgentPage({ team, id }: { team: string; id: string }) {
  const params = { path: { id } };
  const agent = useGet("/api/agents/{id}", params);
  const back = href("teams", team, "members");
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteAgent(agent.name), body: t.deleteAgentHelp, action: common.delete }))) return;
    await api.DELETE("/api/agents/{id}", { params });
    go(back, { replace: true });
  });
  return (
    <Page
      title={agent.name}
      back={back}
      actions={<IconButton label={common.delete} icon={Trash2} onClick={() => remove.run()} />}
    >
      <Profile agent={agent} />
      <Files agent={agent} />
    </Page>
  );
}

function Profile({ agent }: { agent: Agent }) {
  const stored = { ...agent, model: agent.model ?? "", temperature: String(agent.temperature ?? "") };
  const [edits, setEdits] = useState<Partial<typeof stored>>({});
  const { name, emoji, role, runtime, model, temperature } = { ...stored, ...edits };
  const edit = (more: typeof edits) => setEdits({ ...edits, ...more });
  const save = useAction(() => {
    const body = {
      name,
      emoji,
      role,
      runtime: edits.runtime,
      model: model || null,
      temperature: temperature ? Number(temperature) : null,
    };
    return api.PATCH("/api/agents/{id}", { params: { path: { id: agent.id } }, body });
  }, common.saved);
  return (
    <Form
      className="card stack"
      aria-label={t.profile}
      onSubmit={() => save.run(undefined, { onSuccess: () => setEdits({}) })}
    >
      <div className="pair named">
        <Input label={t.emoji} value={emoji} onChange={(emoji) => edit({ emoji })} />
        <Input label={common.name} required value={name} onChange={(name) => edit({ name })} />
      </div>
      <TextArea label={t.role} rows={2} value={role} onChange={(role) => edit({ role })} />
      <EnginePicker value={{ runtime, model }} onChange={edit} />
      <Input
        label={t.temperature}
        hint={t.temperatureHelp}
        type="number"
        inputMode="decimal"
        min={0}
        max={2}
        step="any"
        placeholder={t.automatic}
        value={temperature}
        onChange={(temperature) => edit({ temperature })}
      />
      <div className="actions">
        <Button kind="primary" type="submit" disabled={!Object.keys(edits).length} busy={save.busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}

function Files({ agent: { id, files = {} } }: { agent: Agent }) {
  const [name, setName] = useState(MAIN_FILE);
  const names = [MAIN_FILE, ...Object.keys(files)].map((name) => [name, name]);
  const save = (content: string) =>
    api.PATCH("/api/agents/{id}", { params: { path: { id } }, body: { files: { [name]: content } } });
  return (
    <div className="section">
      <Segments chips label={t.files} options={Object.fromEntries(names)} value={name} onChange={setName} />
      <Document key={name} title={name} hint={t.fileHelp} content={files[name] ?? ""} onSave={save} />
    </div>
  );
}
