import { Cable } from "lucide-react";
import { useState } from "react";
import { useGet } from "~/api/query.ts";
import { Empty, List, Row, Sheet } from "~/ui/index.ts";
import { type Kind, Portrait, useExperts } from "./kinds.tsx";
import type { Draft } from "./model/edits.ts";
import { freshName } from "./model/names.ts";
import { turnsOf, type Workflow } from "./model/workflow.ts";
import { t } from "./text.ts";

const SPEAKERS = ["expert", "session", "external", "openclaw"] as const satisfies Kind[];
const KINDS = [...SPEAKERS, "parallel", "all_experts", "manual", "approve"] as const satisfies Kind[];

/** `id` is a suggestion for the step's. */
type Pick = (id: string, draft: Draft) => void;
type Props = { workflow: Workflow; isMember?: boolean; onPick: Pick; onClose: () => void };
type ListProps = { taken: string[]; pick: Pick };

/** Offers each kind of step, or for a group's member each kind of expert. */
export function AddStep({ workflow, isMember, onPick, onClose }: Props) {
  const [listed, setListed] = useState<keyof typeof LISTS>();
  const taken = turnsOf(workflow).map((turn) => turn.expert);
  const pick: Pick = (id, draft) => {
    onPick(id, draft);
    onClose();
  };
  const choose = {
    expert: () => setListed("expert"),
    session: () => setListed("session"),
    openclaw: () => setListed("openclaw"),
    external: () => pick("api", { expert: freshName("ext", "", taken) }),
    parallel: () => pick("group", { parallel: ["creative", "critical"].map((tag) => freshName("temp", tag, taken)) }),
    all_experts: () => pick("everyone", { all_experts: true }),
    manual: () => pick("post", { manual: { content: "" } }),
    approve: () => pick("approval", { approve: t.usualQuestion }),
  };
  const Choices = listed && LISTS[listed];
  return (
    <Sheet key={listed} title={listed ? t[listed] : isMember ? t.addMember : t.addStep} onClose={onClose}>
      {Choices ? (
        <Choices taken={taken} pick={pick} />
      ) : (
        <div className="pair kinds">
          {(isMember ? SPEAKERS : KINDS).map((kind) => (
            <button key={kind} type="button" className="card" onClick={choose[kind]}>
              <Portrait name={t[kind]} kind={kind} />
              <strong>{t[kind]}</strong>
              <span className="note">{t[`${kind}Hint`]}</span>
            </button>
          ))}
        </div>
      )}
    </Sheet>
  );
}

function Experts({ taken, pick }: ListProps) {
  return (
    <List>
      {useExperts().map(({ tag, name, persona }) => (
        <Row
          key={tag}
          title={name}
          detail={persona}
          lead={<Portrait name={name} />}
          onClick={() => pick(tag, { expert: freshName("temp", tag, taken) })}
        />
      ))}
    </List>
  );
}

function Sessions({ pick }: ListProps) {
  const sessions = useGet("/api/sessions");
  const usual = sessions.some(({ id }) => id === "default") ? [] : [{ id: "default", opening: "" }];
  return (
    <List>
      {[...usual, ...sessions].map(({ id, opening }) => (
        <Row
          key={id}
          title={id}
          detail={opening}
          lead={<Portrait name={id} kind="session" />}
          onClick={() => pick("session", { expert: id.includes("#oasis#") ? id : `#${id}` })}
        />
      ))}
    </List>
  );
}

function OpenClawSessions({ taken, pick }: ListProps) {
  const { sessions, message, openclaw_api_url: api_url, openclaw_api_key: api_key } = useGet("/sessions/openclaw");
  if (sessions.length === 0) {
    return (
      <Empty icon={Cable} title={t.noOpenClaw}>
        {message}
      </Empty>
    );
  }
  const expert = freshName("ext", "openclaw", taken);
  return (
    <List>
      {sessions.map(({ key = "", model, channel }) => (
        <Row
          key={key}
          title={key}
          detail={[model, channel].filter(Boolean).join(" · ")}
          lead={<Portrait name={key} kind="openclaw" />}
          onClick={() =>
            pick("openclaw", {
              expert,
              ...(api_url && { api_url }),
              ...(api_key && { api_key }),
              model: key,
              headers: { "x-openclaw-session-key": key },
            })
          }
        />
      ))}
    </List>
  );
}

const LISTS = { expert: Experts, session: Sessions, openclaw: OpenClawSessions };
