import { api } from "~/api/client.ts";
import { useGet } from "~/api/query.ts";
import { Feed } from "~/ui/conversation.tsx";
import { Document } from "~/ui/Document.tsx";
import type { Team } from "./team.ts";
import { t } from "./text.ts";

export function Brief({ team }: { team: Team }) {
  const params = { path: { id: team.id } };
  const brief = useGet("/api/boo-zero/team-briefs/{id}", params);
  const rules = useGet("/api/team-rules/{id}", params);
  return (
    <Feed fromTop label={t.brief}>
      <Document
        title={t.rules}
        hint={t.rulesHelp}
        content={rules.content}
        onSave={(content) => api.PUT("/api/team-rules/{id}", { params, body: { content } })}
      />
      <Document
        title={t.brief}
        hint={t.briefHelp}
        content={brief.content ?? ""}
        onSave={(content) => api.PUT("/api/boo-zero/team-briefs/{id}", { params, body: { content } })}
      />
    </Feed>
  );
}
