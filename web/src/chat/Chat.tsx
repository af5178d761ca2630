import { MessagesSquare, Users, Workflow } from "lucide-react";
import { useState } from "react";
import { useGet } from "~/api/query.ts";
import { relative } from "~/format.ts";
import { randomId } from "~/random.ts";
import { go, href, useRoute } from "~/route.ts";
import { Feed } from "~/ui/conversation.tsx";
import { Badge, Boundary, List, Page, Row, Section } from "~/ui/index.ts";
import { MessageBox } from "./MessageBox.tsx";
import { Session } from "./Session.tsx";
import { t } from "./text.ts";
import "./chat.css";

const starters = [
  { to: href("runs", "new"), icon: MessagesSquare, title: t.panel, help: t.panelHelp },
  { to: href("teams", "new"), icon: Users, title: t.team, help: t.teamHelp },
  { to: href("workflows"), icon: Workflow, title: t.workflow, help: t.workflowHelp },
];

export function Chat() {
  const [, id] = useRoute();
  return id ? <Session id={id} /> : <Home />;
}

function Home() {
  const [id] = useState(() => randomId(8));
  return (
    <Page fill title={t.chat}>
      <Feed fromTop label={t.chat}>
        <div className="greeting">
          <h2>{t.greeting}</h2>
          <p className="muted">{t.intro}</p>
        </div>
        <div className="starters">
          {starters.map(({ to, icon: Icon, title, help }) => (
            <a key={to} className="card" href={to}>
              <Icon />
              <b>{title}</b>
              <span className="note">{help}</span>
            </a>
          ))}
        </div>
        <Boundary>
          <Recent />
        </Boundary>
      </Feed>
      <MessageBox session={id} label={t.start} onSent={() => go(href("chat", id))} />
    </Page>
  );
}

function Recent() {
  const sessions = useGet("/api/sessions");
  if (!sessions.length) return null;
  return (
    <Section title={t.recent}>
      <List>
        {sessions.map(({ id, opening, last_at, is_busy }) => (
          <Row
            key={id}
            href={href("chat", id)}
            title={opening || t.untitled}
            detail={relative(last_at)}
            trail={
              is_busy && (
                <Badge tone="accent" live>
                  {t.answering}
                </Badge>
              )
            }
          />
        ))}
      </List>
    </Section>
  );
}
