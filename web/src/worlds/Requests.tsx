import { MessagesSquare } from "lucide-react";
import { useGet } from "~/api/query.ts";
import { relative } from "~/format.ts";
import { href } from "~/route.ts";
import { statuses } from "~/runs/text.ts";
import { Avatar, Badge, Empty, List, Row } from "~/ui/index.ts";
import { useSearch } from "./search.tsx";
import { t } from "./text.ts";
import type { ChatRequest } from "./types.ts";

export const awaitsMe = ({ status, direction }: ChatRequest) => status === "pending" && direction === "inbound";
export const isGoing = ({ status }: ChatRequest) => status === "active" || status === "ending";

export function RequestBadge({ request }: { request: ChatRequest }) {
  if (awaitsMe(request)) return <Badge tone="warning">{statuses.waiting}</Badge>;
  return (
    <Badge tone={isGoing(request) ? "accent" : "neutral"} live={isGoing(request)}>
      {t[request.status]}
    </Badge>
  );
}

export function Requests() {
  const {
    query: { page, limit },
    pager,
  } = useSearch();
  const { chatRequests, hasMore } = useGet("/v1/chat-requests", { query: { page, limit } });
  if (chatRequests.length === 0 && page === 1) {
    return (
      <Empty icon={MessagesSquare} title={t.noRequests}>
        {t.noRequestsHint}
      </Empty>
    );
  }
  return (
    <>
      <List>
        {chatRequests.map((request) => (
          <Row
            key={request.chatRequestId}
            title={request.peer.displayName}
            detail={[request.world?.displayName, relative(request.createdAt), request.openingMessage]
              .filter(Boolean)
              .join(" · ")}
            href={href("worlds", "conversations", request.chatRequestId)}
            lead={<Avatar name={request.peer.displayName} />}
            trail={<RequestBadge request={request} />}
          />
        ))}
      </List>
      {pager(hasMore)}
    </>
  );
}
