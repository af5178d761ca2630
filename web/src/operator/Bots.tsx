import { useSuspenseQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { get } from "~/api/query.ts";
import { relative } from "~/format.ts";
import { Avatar, Badge, Empty, List, Row } from "~/ui/index.ts";
import { t } from "./text.ts";
import { WATCHED } from "./watch.ts";

const TONES = { up: "success", blocked: "danger", connecting: "warning", stopped: "neutral" } as const;

const ago = (seconds: number | null, say: (when: string) => string) =>
  seconds !== null && say(relative(Date.now() / 1000 - seconds));

export function Bots() {
  const bots = useSuspenseQuery({ ...get("/api/operator/bots"), ...WATCHED }).data;
  if (bots.length === 0) {
    return (
      <Empty icon={Bot} title={t.noBots}>
        {t.noBotsHint}
      </Empty>
    );
  }
  return (
    <List>
      {bots.map(({ name, platform, state, trouble, seconds_since_received, seconds_since_sent }) => (
        <Row
          key={name}
          title={name}
          detail={
            trouble ??
            [
              platform.toLowerCase() !== name && platform,
              ago(seconds_since_received, t.received),
              ago(seconds_since_sent, t.sent),
            ]
              .filter(Boolean)
              .join(" · ")
          }
          lead={
            <Avatar name={platform}>
              <Bot />
            </Avatar>
          }
          trail={<Badge tone={TONES[state]}>{t[state]}</Badge>}
        />
      ))}
    </List>
  );
}
