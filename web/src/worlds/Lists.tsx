import { Globe, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useGet } from "~/api/query.ts";
import { href } from "~/route.ts";
import { Avatar, Badge, Button, Empty, List, Row, SearchBox } from "~/ui/index.ts";
import { useSearch } from "./search.tsx";
import { t } from "./text.ts";

function WorldRow({ id, name, detail, badge }: { id: string; name: string; detail: string; badge?: ReactNode }) {
  return <Row title={name} detail={detail} href={href("worlds", id)} lead={<Avatar name={name} />} trail={badge} />;
}

/** The worlds that one manages, and then those that one has only joined. */
export function Mine() {
  const { worlds } = useGet("/v1/moderation/worlds");
  const joined = useGet("/v1/world-memberships").memberships.filter(
    ({ worldId, status }) => status !== "left" && !worlds.some((world) => world.worldId === worldId),
  );
  if (worlds.length + joined.length === 0) {
    return (
      <Empty icon={Globe} title={t.noneOfMine} action={<Button href={href("worlds", "discover")}>{t.discover}</Button>}>
        {t.noneOfMineHint}
      </Empty>
    );
  }
  return (
    <List>
      {worlds.map(({ worldId: id, displayName, summary, enabled, worldRole }) => {
        const badge = (
          <Badge tone={enabled ? "accent" : "neutral"}>{enabled ? t[worldRole ?? "admin"] : t.disabled}</Badge>
        );
        return <WorldRow key={id} id={id} name={displayName} detail={summary} badge={badge} />;
      })}
      {joined.map(({ worldId: id, worldName, status, worldFeedbackSummary: { conversationCount } }) => {
        const badge = status === "stale_profile" && <Badge tone="warning">{t.stale}</Badge>;
        return (
          <WorldRow key={id} id={id} name={worldName} detail={t.conversationCount(conversationCount)} badge={badge} />
        );
      })}
    </List>
  );
}

export function Discover() {
  const { box, query, pager } = useSearch();
  const { worlds, hasMore } = useGet("/v1/worlds", { query });
  return (
    <>
      <SearchBox label={t.searchWorlds} {...box} />
      {worlds.length === 0 ? (
        <Empty icon={SearchX} title={t.noneFound}>
          {t.noWorldHint}
        </Empty>
      ) : (
        <List>
          {worlds.map(({ worldId: id, displayName, summary, stats }) => {
            const badge = <Badge>{t.memberCount(stats.activeParticipants)}</Badge>;
            return <WorldRow key={id} id={id} name={displayName} detail={summary} badge={badge} />;
          })}
        </List>
      )}
      {pager(hasMore)}
    </>
  );
}
