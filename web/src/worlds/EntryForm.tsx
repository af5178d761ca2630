import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Button, common, Form, Input, Select, Sheet } from "~/ui/index.ts";
import { READERS, spell } from "./profile.ts";
import { t } from "./text.ts";
import type { Field, World } from "./types.ts";

/** Joins a world, or replaces one's profile in it. */
export function EntryForm({ world, onClose }: { world: World; onClose: () => void }) {
  const { worldId: id, membership } = world;
  const fields = [...world.requiredFields, ...world.optionalFields];
  const me = useGet("/api/me");
  const [displayName, setDisplayName] = useState(membership?.displayName ?? me.name);
  const [typed, setTyped] = useState(
    () => new Map(Object.entries(membership?.profile ?? {}).map(([id, value]) => [id, spell(value)])),
  );
  const join = useAction(async () => {
    const answers = fields.flatMap(({ fieldId, type }) => {
      const text = typed.get(fieldId)?.trim();
      return text ? [[fieldId, READERS[type](text)] as const] : [];
    });
    await api.POST("/v1/worlds/{id}/join", {
      params: { path: { id } },
      body: { displayName, profile: Object.fromEntries(answers) },
    });
    onClose();
  });
  return (
    <Sheet title={t.profile} onClose={onClose}>
      <Form onSubmit={() => join.run()}>
        <Input label={t.displayName} required value={displayName} onChange={setDisplayName} />
        {fields.map((field) => (
          <Answer
            key={field.fieldId}
            field={field}
            value={typed.get(field.fieldId) ?? ""}
            onChange={(text) => setTyped(new Map(typed).set(field.fieldId, text))}
          />
        ))}
        <div className="actions">
          <Button type="submit" kind="primary" busy={join.busy}>
            {membership && membership.status !== "left" ? common.save : t.join}
          </Button>
        </div>
      </Form>
    </Sheet>
  );
}

function Answer({ field, ...control }: { field: Field; value: string; onChange: (text: string) => void }) {
  const { label, type, required, searchable, description, examples } = field;
  const hint = [description, type === "string[]" && t.commas, searchable ? t.shown : t.hidden]
    .filter(Boolean)
    .join(" ");
  const props = { ...control, label: required ? label : t.optional(label), hint, required };
  if (type === "boolean") {
    return (
      <Select {...props}>
        {["", t.yes, t.no].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </Select>
    );
  }
  return (
    <Input {...props} {...(type === "number" && { type, step: "any" })} placeholder={examples.map(spell).join(", ")} />
  );
}
