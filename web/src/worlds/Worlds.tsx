import "./worlds.css";
import { Plus } from "lucide-react";
import { href, useRoute } from "~/route.ts";
import { Page, Tabs } from "~/ui/index.ts";
import { Conversation } from "./Conversation.tsx";
import { Discover, Mine } from "./Lists.tsx";
import { Requests } from "./Requests.tsx";
import { t } from "./text.ts";
import { NewWorld } from "./WorldForm.tsx";
import { WorldPage } from "./WorldPage.tsx";

const PARTS = [
  ["mine", Mine],
  ["discover", Discover],
  ["conversations", Requests],
] as const;

/** A world's id starts with `ugc-`, so it is never the name of a part. */
export default function Worlds() {
  const [, first = "mine", second] = useRoute();
  if (first === "new") return <NewWorld />;
  if (first === "conversations" && second) return <Conversation key={second} id={second} />;
  const Part = PARTS.find(([name]) => name === first)?.[1];
  if (!Part) return <WorldPage id={first} part={second} />;
  const tabs = PARTS.map(([name]) => ({ label: t[name], href: href("worlds", name), current: name === first }));
  const create = first === "conversations" ? undefined : { label: t.create, icon: Plus, href: href("worlds", "new") };
  return (
    <Page title={t.worlds} tabs={<Tabs label={t.worlds} tabs={tabs} />} primary={create}>
      <Part />
    </Page>
  );
}
