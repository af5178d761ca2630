import { Spline, Trash2, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Selection } from "~/graph/Flow.tsx";
import { Inspector } from "~/graph/Inspector.tsx";
import { t as graph } from "~/graph/text.ts";
import { Button, common, IconButton, Input, List, Row, Section, Sheet, TextArea } from "~/ui/index.ts";
import { AddStep } from "./AddStep.tsx";
import type { Change } from "./file.ts";
import { faceOfStep, faceOfTurn, Portrait, useExperts } from "./kinds.tsx";
import { addMember, removeMember, removeStep, renameStep, setManual, setQuestion } from "./model/edits.ts";
import { END } from "./model/plan.ts";
import type { Step, Turn, Workflow } from "./model/workflow.ts";
import { Routes } from "./Routes.tsx";
import { TurnFields } from "./TurnFields.tsx";
import { t } from "./text.ts";
import { useTyped } from "./typed.ts";

type Subject = { workflow: Workflow; step: Step; place: number; change: Change };
type Props = Subject & { onSelect: (selection: Selection) => void; onAddNext: () => void };

export function StepPanel({ onSelect, onAddNext, ...subject }: Props) {
  const { workflow, step, place, change } = subject;
  const [isAdding, setAdding] = useState(false);
  const close = () => onSelect(undefined);
  const remove = () => {
    change((root) => removeStep(root, place));
    close();
  };
  const add = (
    <Button small icon={UserPlus} onClick={() => setAdding(true)}>
      {step.kind === "expert" ? t.makeGroup : t.addMember}
    </Button>
  );
  const actions = (
    <>
      <Button small icon={Spline} onClick={() => onSelect({ id: String(place), isConnecting: true })}>
        {graph.connect}
      </Button>
      <IconButton label={common.delete} icon={Trash2} onClick={remove} />
    </>
  );
  return (
    <Inspector title={faceOfStep(step, useExperts()).name} actions={actions} onClose={close}>
      {step.kind === "parallel" && <Members members={step.members} place={place} change={change} action={add} />}
      <Fields {...subject} />
      {step.kind === "expert" && add}
      <Routes {...{ workflow, step, change, onAddNext }} />
      <Id {...subject} />
      {isAdding && (
        <AddStep
          isMember
          workflow={workflow}
          onPick={(_, draft) => change((root) => addMember(root, place, draft))}
          onClose={() => setAdding(false)}
        />
      )}
    </Inspector>
  );
}

function Fields({ step, place, change }: Subject) {
  switch (step.kind) {
    case "expert":
    case "parallel":
    case "all_experts":
      return <TurnFields turn={step.turn} seat={{ step: place }} change={change} />;
    case "manual": {
      const field = (key: "content" | "author" | "reply_to") => ({
        value: step[key],
        onChange: (text: string) => change((root) => setManual(root, place, key, text), `${place} ${key}`),
      });
      return (
        <>
          <TextArea label={t.content} {...field("content")} />
          <div className="pair">
            <Input label={t.author} {...field("author")} />
            <Input label={t.replyTo} inputMode="numeric" {...field("reply_to")} />
          </div>
        </>
      );
    }
    case "approve": {
      const ask = (text: string) => change((root) => setQuestion(root, place, text), `${place} question`);
      return <TextArea label={t.question} rows={2} value={step.question} onChange={ask} />;
    }
    case "unknown":
      return null;
  }
}

type MembersProps = { members: Turn[]; place: number; change: Change; action: ReactNode };

function Members({ members, place, change, action }: MembersProps) {
  const experts = useExperts();
  const [opened, setOpened] = useState(-1);
  const turn = members[opened];
  return (
    <Section title={t.members} action={action}>
      <List>
        {members.map((turn, member) => {
          const face = faceOfTurn(turn, experts);
          const remove = () => change((root) => removeMember(root, place, member));
          return (
            <Row
              // biome-ignore lint/suspicious/noArrayIndexKey: a member is known only by its place.
              key={member}
              title={face.name}
              detail={turn.instruction}
              lead={<Portrait {...face} size="small" />}
              trail={
                members.length > 1 && (
                  <IconButton small label={`${common.remove} ${face.name}`} icon={Trash2} onClick={remove} />
                )
              }
              onClick={() => setOpened(member)}
            />
          );
        })}
      </List>
      {turn && (
        <Sheet title={faceOfTurn(turn, experts).name} onClose={() => setOpened(-1)}>
          <TurnFields turn={turn} seat={{ step: place, member: opened }} change={change} />
        </Sheet>
      )}
    </Section>
  );
}

function Id({ workflow, step, place, change }: Subject) {
  const isFree = (id: string) => id && id !== END && workflow.steps.every((other) => other === step || other.id !== id);
  const typed = useTyped(step.id, (text) => {
    if (isFree(text.trim())) change((root) => renameStep(root, place, text.trim()), `${place} id`);
  });
  return (
    <Input label={t.id} autoCapitalize="off" error={isFree(typed.value.trim()) ? undefined : t.idRefused} {...typed} />
  );
}
