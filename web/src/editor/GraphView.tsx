import { CircleAlert, FileCode, Plus, Workflow } from "lucide-react";
import { Flow, type Selection } from "~/graph/Flow.tsx";
import { Button, Empty } from "~/ui/index.ts";
import { FaultBar } from "./FaultBar.tsx";
import type { Check, File } from "./file.ts";
import { useExperts } from "./kinds.tsx";
import { setPositions } from "./model/edits.ts";
import { END } from "./model/plan.ts";
import { addRoute } from "./model/routes.ts";
import { draw, MOST_DRAWN } from "./picture.tsx";
import { StepPanel } from "./StepPanel.tsx";
import { t } from "./text.ts";

interface Props {
  file: File;
  fault: Check["fault"] | undefined;
  selection: Selection;
  onSelect: (selection: Selection) => void;
  /** Asks for a new step, which may follow the one with this id. */
  onAdd: (after?: string) => void;
  onYaml: () => void;
}

export function GraphView({ file: { workflow, change }, fault, selection, onSelect, onAdd, onYaml }: Props) {
  const experts = useExperts();
  if (!workflow || workflow.steps.length > MOST_DRAWN) {
    return (
      <Empty icon={FileCode} title={t.noGraph} action={<Button onClick={onYaml}>{t.editYaml}</Button>}>
        {t.noGraphHint(MOST_DRAWN)}
      </Empty>
    );
  }
  const { steps } = workflow;
  if (steps.length === 0) {
    const add = (
      <Button kind="primary" icon={Plus} onClick={() => onAdd()}>
        {t.addFirst}
      </Button>
    );
    return (
      <Empty icon={Workflow} title={t.blank} action={add}>
        {t.blankHint}
      </Empty>
    );
  }

  const idOf = (box: string) => steps[Number(box)]?.id ?? END;
  const picture = draw(workflow, experts, (_, place) =>
    fault?.step === place ? { tone: "danger", icon: <CircleAlert />, note: fault.message } : undefined,
  );
  const place = Number(selection?.id);
  const step = selection?.isConnecting ? undefined : steps[place];
  return (
    <>
      <div className="stage">
        <Flow
          label={t.graph}
          direction="down"
          {...picture}
          {...{ selection, onSelect }}
          onConnect={(from, to) => change((root) => addRoute(root, { kind: "always", from: idOf(from), to: idOf(to) }))}
          onPlace={(positions) => change((root) => setPositions(root, positions))}
        />
        {step && (
          <StepPanel key={place} {...{ workflow, step, place, change, onSelect }} onAddNext={() => onAdd(step.id)} />
        )}
      </div>
      <FaultBar
        fault={fault}
        onShow={({ step }) => (step === null || step === place ? onYaml() : onSelect({ id: String(step) }))}
      />
    </>
  );
}
