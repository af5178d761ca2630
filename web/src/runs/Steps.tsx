import { useState } from "react";
import { dollars, duration, facts } from "~/format.ts";
import { Avatar, List, Row, Section, Sheet } from "~/ui/index.ts";
import { RunBadge } from "./RunBadge.tsx";
import { type Run, type Step, secondsBetween } from "./run.ts";
import { StepDetail } from "./StepDetail.tsx";
import { t } from "./text.ts";

function summary({ model, started_at, ended_at, usage }: Step) {
  const time = started_at && ended_at && duration(secondsBetween(started_at, ended_at));
  return facts(model, time, usage.cost && dollars(usage.cost));
}

export function Steps({ run }: { run: Run }) {
  const [id, setId] = useState<number>();
  const opened = run.steps.find((step) => step.id === id);
  const rounds = Map.groupBy(run.steps, (step) => step.round);
  return (
    <>
      {[...rounds].map(([round, steps], place) => (
        <Section key={round} title={rounds.size > 1 ? t.round(place + 1) : t.steps}>
          <List>
            {steps.map((step) => (
              <Row
                key={step.id}
                lead={<Avatar name={step.agent} />}
                title={step.agent}
                detail={summary(step)}
                trail={<RunBadge status={step.status} />}
                onClick={() => setId(step.id)}
              />
            ))}
          </List>
        </Section>
      ))}
      {opened && (
        <Sheet wide title={opened.agent} onClose={() => setId(undefined)}>
          <StepDetail run={run} step={opened} />
        </Sheet>
      )}
    </>
  );
}
