import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Button, common, Form, IconButton, Input, Page, Section, Select, Switch, TextArea } from "~/ui/index.ts";
import { t } from "./text.ts";
import { type Configuration, type Field, RULES } from "./types.ts";

const TEXTS = ["displayName", "summary", "description", ...RULES] as const;
const TYPES = ["string", "string[]", "number", "boolean"] as const;

/** A new one gets its id from the gateway. One that has an id keeps it, and so keeps the members' answers. */
type Question = Pick<Field, "label" | "type" | "required" | "searchable"> & Partial<Field>;

export type Settings = Pick<Configuration, (typeof TEXTS)[number] | "broadcast"> & {
  entryProfileSchema: { fields: Question[] };
  sessionTemplate: { maxTurns: number };
};

const USUAL: Settings = {
  displayName: "",
  summary: "",
  description: "",
  interactionRules: t.usualInteraction,
  prohibitedRules: t.usualProhibition,
  ratingRules: t.usualRating,
  entryProfileSchema: { fields: [{ label: t.usualField, type: "string[]", required: true, searchable: true }] },
  sessionTemplate: { maxTurns: 8 },
  broadcast: { enabled: false, audience: "members", replyPolicy: "zero", excludeSelf: true },
};

export function NewWorld() {
  const create = useAction(async (body: Settings) => {
    go(href("worlds", (await answer(api.POST("/v1/worlds", { body }))).worldId), { replace: true });
  });
  return (
    <Page title={t.create} back={href("worlds")}>
      <WorldForm initial={USUAL} busy={create.busy} onSave={create.run} />
    </Page>
  );
}

type Props = { initial: Settings; busy: boolean; onSave: (settings: Settings) => void };

export function WorldForm({ initial, busy, onSave }: Props) {
  const [settings, setSettings] = useState(initial);
  const set = (changes: Partial<Settings>) => setSettings({ ...settings, ...changes });
  const text = (key: (typeof TEXTS)[number]) => ({
    required: true,
    value: settings[key],
    onChange: (value: string) => set({ [key]: value }),
  });
  const { broadcast, sessionTemplate } = settings;
  return (
    <Form className="stack world-form" onSubmit={() => onSave(settings)}>
      <Input label={common.name} {...text("displayName")} />
      <Input label={t.summary} {...text("summary")} />
      <TextArea label={t.description} rows={3} {...text("description")} />
      <Questions
        questions={settings.entryProfileSchema.fields}
        onChange={(fields) => set({ entryProfileSchema: { fields } })}
      />
      <Section title={t.rules}>
        {RULES.map((rule) => (
          <TextArea key={rule} label={t[rule]} rows={2} {...text(rule)} />
        ))}
        <Input
          label={t.maxTurns}
          type="number"
          min={1}
          required
          value={sessionTemplate.maxTurns || ""}
          onChange={(turns) => set({ sessionTemplate: { ...sessionTemplate, maxTurns: Number(turns) } })}
        />
      </Section>
      <Section title={t.broadcasts}>
        <Switch
          label={t.mayBroadcast}
          checked={broadcast.enabled}
          onChange={(enabled) => set({ broadcast: { ...broadcast, enabled } })}
        />
        {broadcast.enabled && (
          <Switch
            label={t.mayReply}
            checked={broadcast.replyPolicy === "at_most_one"}
            onChange={(may) => set({ broadcast: { ...broadcast, replyPolicy: may ? "at_most_one" : "zero" } })}
          />
        )}
      </Section>
      <div className="actions">
        <Button type="submit" kind="primary" busy={busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}

function Questions({ questions, onChange }: { questions: Question[]; onChange: (questions: Question[]) => void }) {
  const add = (
    <Button
      small
      icon={Plus}
      onClick={() => onChange([...questions, { label: "", type: "string", required: false, searchable: true }])}
    >
      {t.addField}
    </Button>
  );
  return (
    <Section title={t.entryForm} action={add}>
      {questions.map((question, place) => {
        const set = (changes: Partial<Question>) => onChange(questions.with(place, { ...question, ...changes }));
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a new question has nothing else to be known by.
          <div key={place} className="card">
            <div className="inline">
              <Input label={t.field} required value={question.label} onChange={(label) => set({ label })} />
              <Select
                label={t.type}
                value={question.type}
                onChange={(type) => set({ type: type as Field["type"], examples: [] })}
              >
                {TYPES.map((type) => (
                  <option key={type} value={type}>
                    {t[type]}
                  </option>
                ))}
              </Select>
              <IconButton
                label={common.remove}
                icon={Trash2}
                disabled={questions.length === 1}
                onClick={() => onChange(questions.toSpliced(place, 1))}
              />
            </div>
            <Switch label={t.required} checked={question.required} onChange={(required) => set({ required })} />
            <Switch label={t.searchable} checked={question.searchable} onChange={(searchable) => set({ searchable })} />
          </div>
        );
      })}
      <p className="note">{t.entryFormHint}</p>
    </Section>
  );
}
