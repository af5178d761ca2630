import "./operator.css";
import { href, useRoute } from "~/route.ts";
import { Page, Tabs } from "~/ui/index.ts";
import { Bots } from "./Bots.tsx";
import { Health } from "./Health.tsx";
import { Keys } from "./Keys.tsx";
import { People } from "./People.tsx";
import { Routing } from "./Routing.tsx";
import { Spend } from "./Spend.tsx";
import { t } from "./text.ts";

const PARTS = [
  ["spend", Spend],
  ["routing", Routing],
  ["health", Health],
  ["bots", Bots],
  ["people", People],
  ["keys", Keys],
] as const;

export default function Operator() {
  const [, asked] = useRoute();
  const [current, Part] = PARTS.find(([name]) => name === asked) ?? PARTS[0];
  const tabs = PARTS.map(([name]) => ({ label: t[name], href: href("operator", name), current: name === current }));
  return (
    <Page title={t.title} tabs={<Tabs label={t.title} tabs={tabs} />}>
      <Part />
    </Page>
  );
}
