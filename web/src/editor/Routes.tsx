import { Plus, Split, Trash2 } from "lucide-react";
import { Button, common, IconButton, Input, Section, Select } from "~/ui/index.ts";
import type { Change } from "./file.ts";
import { faceOfStep, useExperts } from "./kinds.tsx";
import { type Condition, parseCondition, TESTS, writeCondition } from "./model/condition.ts";
import { END } from "./model/plan.ts";
import { addRoute, changeRoute, type Route, removeRoute } from "./model/routes.ts";
import type { Step, Workflow } from "./model/workflow.ts";
import { t } from "./text.ts";

type Subject = { workflow: Workflow; step: Step; change: Change };
type When = "always" | "choice" | Condition["test"];

function conditional({ from, to }: Pick<Route, "from" | "to">, test: Condition["test"]): Route & { kind: "if" } {
  const value = { custom: "always", post_count_gte: "3", post_count_lt: "3" }[test as string] ?? "OK";
  return { kind: "if", from, to, condition: writeCondition({ test, value }), otherwise: END };
}

/** The routes that leave a step. */
export function Routes({ onAddNext, ...subject }: Subject & { onAddNext: () => void }) {
  const { workflow, step, change } = subject;
  const routes = workflow.routes.filter((route) => route.from === step.id);
  const nextChoice = Math.max(0, ...routes.map((route) => (route.kind === "choice" ? route.number : 0))) + 1;
  const addCondition = () =>
    change((root) => addRoute(root, conditional({ from: step.id, to: END }, "last_post_contains")));
  return (
    <Section title={t.next}>
      {routes.map((route, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: any part of a route may be edited while it has the focus.
        <RouteCard key={place} {...subject} {...{ route, nextChoice }} />
      ))}
      <div className="pair">
        <Button icon={Plus} onClick={onAddNext}>
          {t.addNext}
        </Button>
        <Button icon={Split} onClick={addCondition}>
          {t.addCondition}
        </Button>
      </div>
    </Section>
  );
}

function RouteCard({ workflow, step, change, route, nextChoice }: Subject & { route: Route; nextChoice: number }) {
  const become = (next: Route, field?: string) => change((root) => changeRoute(root, route, next), field);
  const condition = route.kind === "if" ? parseCondition(route.condition) : undefined;
  const whens: When[] = ["always", ...TESTS, "custom"];
  if (step.kind === "expert" || route.kind === "choice") whens.push("choice");

  function setWhen(when: When) {
    const { from, to } = route;
    if (when === "always") return become({ kind: "always", from, to });
    if (when === "choice") return become({ kind: "choice", from, to, number: nextChoice });
    become({ ...conditional(route, when), ...(route.kind === "if" && { otherwise: route.otherwise }) });
  }

  return (
    <div className="card route">
      <Target label={t.goTo} workflow={workflow} value={route.to} onChange={(to) => become({ ...route, to })} />
      <IconButton label={common.remove} icon={Trash2} onClick={() => change((root) => removeRoute(root, route))} />
      <Select label={t.when} value={condition?.test ?? route.kind} onChange={(when) => setWhen(when as When)}>
        {whens.map((when) => (
          <option key={when} value={when}>
            {t[when]}
          </option>
        ))}
      </Select>
      {route.kind === "if" && condition && (
        <>
          <Input
            label={t.value}
            autoCapitalize="off"
            value={condition.value}
            onChange={(value) =>
              become({ ...route, condition: writeCondition({ ...condition, value }) }, `${step.id} condition`)
            }
          />
          <Target
            label={t.otherwise}
            workflow={workflow}
            value={route.otherwise}
            onChange={(otherwise) => become({ ...route, otherwise })}
          />
        </>
      )}
    </div>
  );
}

type TargetProps = { label: string; workflow: Workflow; value: string; onChange: (id: string) => void };

function Target({ workflow, ...select }: TargetProps) {
  const experts = useExperts();
  const names = new Map(workflow.steps.map((step) => [step.id, `${faceOfStep(step, experts).name} · ${step.id}`]));
  names.set(END, t.end);
  return (
    <Select {...select}>
      {[...new Set([...names.keys(), select.value])].map((id) => (
        <option key={id} value={id}>
          {names.get(id) ?? id}
        </option>
      ))}
    </Select>
  );
}
