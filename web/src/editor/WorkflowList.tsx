import { Plus, Workflow } from "lucide-react";
import { useState } from "react";
import { go, href } from "~/route.ts";
import { Avatar, Badge, Button, common, Empty, Form, Input, List, Page, Row, Sheet } from "~/ui/index.ts";
import { isSameName, unsaved, useSavedWorkflows } from "./library.ts";
import { t } from "./text.ts";

export function WorkflowList() {
  const [isNaming, setNaming] = useState(false);
  return (
    <Page title={t.workflows} primary={{ label: t.create, icon: Plus, onClick: () => setNaming(true) }}>
      <Rows />
      {isNaming && (
        <Sheet title={t.create} onClose={() => setNaming(false)}>
          <Naming />
        </Sheet>
      )}
    </Page>
  );
}

function Rows() {
  const saved = useSavedWorkflows();
  const begun = [...unsaved.keys()].filter((name) => !saved.some((each) => isSameName(each.name, name)));
  const workflows = [...begun.map((name) => ({ name, description: "" })), ...saved];
  if (workflows.length === 0) {
    return (
      <Empty icon={Workflow} title={t.none}>
        {t.noneHint}
      </Empty>
    );
  }
  return (
    <List>
      {workflows.map(({ name, description }) => (
        <Row
          key={name}
          title={name}
          detail={description}
          href={href("workflows", name)}
          lead={
            <Avatar name={name}>
              <Workflow />
            </Avatar>
          }
          trail={unsaved.has(name) && <Badge tone="warning">{t.unsaved}</Badge>}
        />
      ))}
    </List>
  );
}

function Naming() {
  const [name, setName] = useState("");
  const isTaken = useSavedWorkflows().some((each) => isSameName(each.name, name));
  return (
    <Form onSubmit={() => go(href("workflows", name.trim()))}>
      <Input
        label={common.name}
        hint={t.nameHint}
        error={isTaken ? t.nameTaken : undefined}
        value={name}
        onChange={setName}
        required
        maxLength={100}
        pattern="\s*[^.\s\/\\][^\/\\]*"
        title={t.nameRule}
      />
      <div className="actions">
        <Button type="submit" kind="primary" disabled={isTaken}>
          {t.start}
        </Button>
      </div>
    </Form>
  );
}
