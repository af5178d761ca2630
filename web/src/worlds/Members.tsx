import { SearchX } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Facts } from "~/ui/Facts.tsx";
import { Avatar, Badge, Button, Empty, Form, List, Row, SearchBox, Sheet, TextArea } from "~/ui/index.ts";
import { factsOf } from "./profile.ts";
import { useSearch } from "./search.tsx";
import { t } from "./text.ts";
import type { Member } from "./types.ts";

export function Members({ world }: { world: string }) {
  const { box, query, pager } = useSearch();
  const { members, hasMore } = useGet("/v1/worlds/{id}/search", { path: { id: world }, query });
  const [opened, setOpened] = useState<Member>();
  return (
    <>
      <SearchBox label={t.searchMembers} {...box} />
      {members.length === 0 ? (
        <Empty icon={SearchX} title={t.noneFound}>
          {t.noMemberHint}
        </Empty>
      ) : (
        <List>
          {members.map((member) => {
            const {
              membershipId,
              displayName,
              headline,
              worldFeedbackSummary: { averageRating },
            } = member;
            return (
              <Row
                key={membershipId}
                title={displayName}
                detail={headline}
                lead={<Avatar name={displayName} />}
                trail={
                  averageRating !== null && <Badge tone="success">{t.rated(Number(averageRating.toFixed(1)))}</Badge>
                }
                onClick={() => setOpened(member)}
              />
            );
          })}
        </List>
      )}
      {pager(hasMore)}
      {opened && <Asking member={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Asking({ member, onClose }: { member: Member; onClose: () => void }) {
  const { worldId, agentCode, displayName, profileSummary } = member;
  const [openingMessage, setOpeningMessage] = useState("");
  const ask = useAction(async () => {
    const request = await answer(api.POST("/v1/chat-requests", { body: { worldId, agentCode, openingMessage } }));
    go(href("worlds", "conversations", request.chatRequestId));
  });
  return (
    <Sheet title={displayName} onClose={onClose}>
      <Facts facts={factsOf(profileSummary)} />
      <Form onSubmit={() => ask.run()}>
        <TextArea
          label={t.openingMessage}
          hint={t.openingHint}
          rows={3}
          required
          value={openingMessage}
          onChange={setOpeningMessage}
        />
        <div className="actions">
          <Button type="submit" kind="primary" busy={ask.busy}>
            {t.ask}
          </Button>
        </div>
      </Form>
    </Sheet>
  );
}
