import { Check, CircleStop, RotateCw } from "lucide-react";
import { useAction } from "~/api/query.ts";
import { Button, common } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { type Command, command, type Run } from "./run.ts";
import { t } from "./text.ts";
import "./runs.css";

/** What a run needs from a person: approvals, and what to do after a failure. With `stop`, a way to stop it too. */
export function Controls({ run, stop }: { run: Run; stop?: boolean }) {
  const { run: send, busy } = useAction((wanted: Command) => command(run, wanted));
  const does = (wanted: Command) => ({ disabled: busy, onClick: () => send(wanted) });
  const failure = run.steps.find((step) => step.status === "failed")?.failure;
  return (
    <>
      {run.questions.map(({ step, text }) => (
        <div key={step} className="card decision">
          <Markdown text={text} />
          <div className="actions">
            <Button {...does({ command: "decide", step, approved: false })}>{t.decline}</Button>
            <Button kind="primary" icon={Check} {...does({ command: "decide", step, approved: true })}>
              {t.approve}
            </Button>
          </div>
        </div>
      ))}
      {run.can.includes("retry") && (
        <div className="card decision">
          <Markdown text={failure ?? t.heldUp} />
          <div className="actions">
            {run.can.includes("skip") && <Button {...does({ command: "skip" })}>{t.skip}</Button>}
            <Button kind="primary" icon={RotateCw} {...does({ command: "retry" })}>
              {common.retry}
            </Button>
          </div>
        </div>
      )}
      {stop && run.can.includes("stop") && (
        <Button icon={CircleStop} {...does({ command: "stop" })}>
          {common.stop}
        </Button>
      )}
    </>
  );
}
