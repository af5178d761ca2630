import { useQuery } from "@tanstack/react-query";
import { Check, FileText } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { get, useAction, useGet } from "~/api/query.ts";
import { href } from "~/route.ts";
import { Bubble, Composer, Feed, Speech, Writing } from "~/ui/conversation.tsx";
import { Facts } from "~/ui/Facts.tsx";
import { Button, Page, Sheet, toast } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import { factsOf } from "./profile.ts";
import { awaitsMe, isGoing, RequestBadge } from "./Requests.tsx";
import { t } from "./text.ts";

/** A request to talk, and the conversation that it becomes. */
export function Conversation({ id }: { id: string }) {
  const params = { path: { id } };
  const request = useGet("/v1/chat-requests/{id}", params);
  const { peer, world, conversation } = request;
  const report = useQuery({ ...get("/v1/chat-requests/{id}/report", params), enabled: request.status === "ended" }).data
    ?.report;
  const decide = useAction((verb: "accept" | "reject" | "close") =>
    api.POST(`/v1/chat-requests/{id}/${verb}`, { params }),
  );
  async function steer(text: string) {
    await api.POST("/v1/chat-requests/{id}/steer", { params, body: { text } });
    toast(t.steered);
  }

  const turns = conversation?.turns ?? [
    { turn: 1, isYours: request.direction === "outbound", text: request.openingMessage },
  ];
  const subtitle = [world?.displayName, conversation && t.turns(turns.length, conversation.maxTurns)];
  return (
    <Page
      title={peer.displayName}
      subtitle={subtitle.filter(Boolean).join(" · ")}
      back={href("worlds", "conversations")}
      actions={<RequestBadge request={request} />}
      fill
    >
      <Feed label={t.transcript}>
        {peer.profile.length > 0 && <Facts facts={factsOf(peer.profile)} />}
        <div className="stack" role="log">
          {turns.map(({ turn, isYours, text }) =>
            isYours ? (
              <Bubble key={turn}>
                <span className="unseen">{t.yourAgent}: </span>
                {text}
              </Bubble>
            ) : (
              <Speech key={turn} author={peer.displayName}>
                <p className="verbatim">{text}</p>
              </Speech>
            ),
          )}
        </div>
        {isGoing(request) && <Writing />}
      </Feed>
      {report && <Report text={report} />}
      {awaitsMe(request) && (
        <div className="dock ruled">
          <p className="note">{t.acceptHint}</p>
          <div className="actions">
            <Button disabled={decide.busy} onClick={() => decide.run("reject")}>
              {t.decline}
            </Button>
            <Button kind="primary" icon={Check} disabled={decide.busy} onClick={() => decide.run("accept")}>
              {t.accept}
            </Button>
          </div>
        </div>
      )}
      {isGoing(request) && <Composer label={t.steer} onSend={steer} onStop={() => decide.run("close")} />}
    </Page>
  );
}

function Report({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="dock ruled">
      <Button kind="primary" icon={FileText} onClick={() => setOpen(true)}>
        {t.report}
      </Button>
      {isOpen && (
        <Sheet wide title={t.report} onClose={() => setOpen(false)}>
          <Markdown text={text} />
        </Sheet>
      )}
    </div>
  );
}
