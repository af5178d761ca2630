import { useState } from "react";
import { dollars } from "~/format.ts";
import { language } from "~/text.ts";
import { roundUp, type Share, sum } from "./sums.ts";
import { t } from "./text.ts";

/** A day's cost for each series, in the order of their colours. */
export type Day = { date: string; costs: number[] };

const dayName = (date: string) =>
  new Date(date).toLocaleDateString(language, { month: "short", day: "numeric", timeZone: "UTC" });
const percent = (part: number) => `${100 * part}%`;

/** Stacked columns, which a screen reader gets as a table. Pointing at one gives its figure. */
export function Columns({ days, series }: { days: Day[]; series: string[] }) {
  const [pointed, setPointed] = useState<string>();
  const totals = days.map(({ costs }) => sum(costs, Number));
  const top = roundUp(Math.max(...totals));
  const shown = days.findIndex(({ date }) => date === pointed);
  const width = 1 / days.length;
  return (
    <figure className="card columns">
      <div aria-hidden>
        <p className="note">{pointed ? `${dayName(pointed)} · ${dollars(totals[shown] ?? 0)}` : dollars(top)}</p>
        <svg aria-hidden onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}>
          {["0%", "50%", "100%"].map((y) => (
            <line key={y} x2="100%" y1={y} y2={y} />
          ))}
          {days.map(({ date, costs }, place) => (
            <g key={date} onPointerEnter={() => setPointed(date)}>
              <rect
                className={date === pointed ? "pointed" : "spare"}
                x={percent(place * width)}
                width={percent(width)}
                height="100%"
              />
              {costs.map((cost, level) => (
                <rect
                  key={series[level]}
                  className={`series-${level}`}
                  x={percent((place + 0.15) * width)}
                  y={percent(1 - sum(costs.slice(0, level + 1), Number) / top)}
                  width={percent(0.7 * width)}
                  height={percent(cost / top)}
                />
              ))}
            </g>
          ))}
        </svg>
        <p className="note ends">
          {[days[0], days.at(-1)].map((day) => day && <span key={day.date}>{dayName(day.date)}</span>)}
        </p>
      </div>
      <div className="unseen">
        <table>
          <thead>
            <tr>
              {[t.day, ...series].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {days.map(({ date, costs }) => (
              <tr key={date}>
                <th scope="row">{dayName(date)}</th>
                {costs.map((cost, level) => (
                  <td key={series[level]}>{dollars(cost)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </figure>
  );
}

/** A bar for each share, largest first. `seriesOf` gives the colour for a place in the list. */
export function Bars({ shares, seriesOf = () => 0 }: { shares: Share[]; seriesOf?: (place: number) => number }) {
  const most = shares[0]?.cost || 1;
  return (
    <ul className="card bars">
      {shares.map(({ id, name, cost }, place) => (
        <li key={id}>
          <span>{name}</span>
          <strong>{dollars(cost)}</strong>
          <svg aria-hidden>
            <rect className={`series-${seriesOf(place)}`} width={percent(cost / most)} height="100%" rx="3" />
          </svg>
        </li>
      ))}
    </ul>
  );
}
