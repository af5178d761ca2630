import { duration } from "~/format.ts";
import { type Run, secondsBetween } from "./run.ts";
import { events } from "./text.ts";

export function Timeline({ run }: { run: Run }) {
  const agents = new Map<number | null, string>(run.steps.map(({ id, agent }) => [id, agent]));
  return (
    <ol className="timeline">
      {run.timeline.map(({ at, event, step, detail }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a log only grows at its end.
        <li key={place} data-event={event}>
          <time className="note" dateTime={at}>
            {duration(secondsBetween(run.started_at, at))}
          </time>
          <div>
            <b>{agents.get(step)}</b> {events[event]}
            {detail && <p className="note">{detail}</p>}
          </div>
        </li>
      ))}
    </ol>
  );
}
