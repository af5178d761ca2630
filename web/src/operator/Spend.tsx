import { ChartColumn } from "lucide-react";
import { startTransition, useState } from "react";
import { type Got, useGet } from "~/api/query.ts";
import { compact, dollars } from "~/format.ts";
import { Empty, Section, Segments } from "~/ui/index.ts";
import { Bars, Columns } from "./charts.tsx";
import { lastDays, sum } from "./sums.ts";
import { t } from "./text.ts";

type Rows = Got<"/api/operator/spend">;

const PERIODS = { 7: t.days(7), 30: t.days(30), 90: t.days(90) } as Record<string, string>;
/** Models with a colour of their own. The rest share one. */
const MOST_SERIES = 4;

const costOf = (rows: Rows) => sum(rows, ({ usage }) => usage.cost);

/** The dearest first. */
function shares(rows: Rows, id: "model" | "person_id", name: "model" | "person") {
  const groups = Map.groupBy(rows, (row) => row[id]);
  const all = Array.from(groups, ([id, rows]) => ({ id, name: rows[0]?.[name] ?? id, cost: costOf(rows) }));
  return all.sort((a, b) => b.cost - a.cost);
}

export function Spend() {
  const [period, setPeriod] = useState("30");
  const rows = useGet("/api/operator/spend", { query: { days: Number(period) } });
  return (
    <>
      <Segments
        label={t.period}
        options={PERIODS}
        value={period}
        onChange={(days) => startTransition(() => setPeriod(days))}
      />
      {rows.length > 0 ? (
        <Charts rows={rows} dates={lastDays(Number(period))} />
      ) : (
        <Empty icon={ChartColumn} title={t.noSpend}>
          {t.noSpendHint}
        </Empty>
      )}
    </>
  );
}

function Charts({ rows, dates }: { rows: Rows; dates: string[] }) {
  const models = shares(rows, "model", "model");
  const seriesOf = (place: number) => Math.min(place, MOST_SERIES);
  const levels = new Map(models.map(({ id }, place) => [id, seriesOf(place)]));
  const series = models.slice(0, MOST_SERIES + 1).map(({ name }, place) => (place < MOST_SERIES ? name : t.others));
  const byDate = Map.groupBy(rows, (row) => row.date);
  const days = dates.map((date) => ({
    date,
    costs: series.map((_, level) => costOf(byDate.get(date)?.filter(({ model }) => levels.get(model) === level) ?? [])),
  }));
  const unpriced = sum(rows, ({ usage }) => usage.unpriced);
  const figures = [
    [t.total, dollars(costOf(rows))],
    [t.today, dollars(costOf(byDate.get(dates.at(-1) ?? "") ?? []))],
    [t.calls, compact(sum(rows, ({ usage }) => usage.calls))],
    [t.tokens, compact(sum(rows, ({ usage }) => usage.input + usage.output))],
  ];
  return (
    <>
      <dl className="figures">
        {figures.map(([name, figure]) => (
          <div key={name} className="card">
            <dt className="note">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {unpriced > 0 && <p className="note">{t.unpriced(compact(unpriced))}</p>}
      <Section title={t.byDay}>
        <Columns days={days} series={series} />
      </Section>
      <div className="shares">
        <Section title={t.byModel}>
          <Bars shares={models} seriesOf={seriesOf} />
        </Section>
        <Section title={t.byPerson}>
          <Bars shares={shares(rows, "person_id", "person")} />
        </Section>
      </div>
    </>
  );
}
