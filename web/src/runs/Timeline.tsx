import { duration, listed } from "~/format.ts";
import { type Run, secondsBetween } from "./run.ts";
import { events } from "./text.ts";

/** Steps that are added together make one entry. */
function entries({ timeline, steps }: Run) {
  const all: (Run["timeline"][number] & { place: number; agents: string[] })[] = [];
  for (const [place, moment] of timeline.entries()) {
    const agents = steps.filter(({ id }) => id === moment.step).map(({ agent }) => agent);
    const last = all.at(-1);
    if (moment.event === "added" && last?.event === "added") last.agents.push(...agents);
    else all.push({ ...moment, place, agents });
  }
  return all;
}

export function Timeline({ run }: { run: Run }) {
  return (
    <ol className="timeline">
      {entries(run).map(({ place, at, event, agents, detail }) => (
        <li key={place} data-event={event}>
          <time className="note" dateTime={at}>
            {duration(secondsBetween(run.started_at, at))}
          </time>
          <div>
            <b>{listed(agents)}</b> {events[event]}
            {detail && <p className="note">{detail}</p>}
          </div>
        </li>
      ))}
    </ol>
  );
}
