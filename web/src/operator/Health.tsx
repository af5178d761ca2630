import { useSuspenseQuery } from "@tanstack/react-query";
import { get } from "~/api/query.ts";
import { dateTime, duration } from "~/format.ts";
import { Avatar, Badge, List, Row, Section } from "~/ui/index.ts";
import { t } from "./text.ts";
import { WATCHED } from "./watch.ts";

const TONES = { unknown: "neutral", healthy: "success", degraded: "warning", failed: "danger" } as const;

export function Health() {
  const health = useSuspenseQuery({ ...get("/api/operator/health"), ...WATCHED }).data;
  const { models, incidents, workers, workers_fault } = health;
  return (
    <>
      <Section title={t.models}>
        <List>
          {models.map(({ model, provider, status, fault, answers, faults, mean_seconds }) => (
            <Row
              key={`${provider}/${model}`}
              title={model}
              detail={[
                provider,
                fault,
                answers && t.answers(answers),
                faults && t.faults(faults),
                mean_seconds && t.mean(duration(mean_seconds)),
              ]
                .filter(Boolean)
                .join(" · ")}
              lead={<Avatar name={model} />}
              trail={<Badge tone={TONES[status]}>{t[status]}</Badge>}
            />
          ))}
        </List>
      </Section>
      {(workers.length > 0 || workers_fault) && (
        <Section title={t.workers}>
          {workers_fault && <p className="card verbatim">{workers_fault}</p>}
          <List>
            {workers.map(({ name, labels, busy, jobs }) => (
              <Row
                key={name}
                title={name}
                detail={labels.join(" · ")}
                lead={<Avatar name={name} />}
                trail={<Badge tone={busy < jobs ? "success" : "warning"}>{t.load(busy, jobs)}</Badge>}
              />
            ))}
          </List>
        </Section>
      )}
      <Section title={t.incidents}>
        {incidents.length === 0 && <p className="muted">{t.noIncidents}</p>}
        {incidents.map(({ at, text }) => (
          <p key={at + text} className="card verbatim">
            <time className="note">{dateTime(at)}</time>
            {text}
          </p>
        ))}
      </Section>
    </>
  );
}
