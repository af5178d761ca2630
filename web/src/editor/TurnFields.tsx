import { useGet } from "~/api/query.ts";
import { common, Input, Select, Switch, TextArea } from "~/ui/index.ts";
import type { Change } from "./file.ts";
import { useExperts } from "./kinds.tsx";
import { type Seat, setHeaders, setTurn } from "./model/edits.ts";
import { type Name, parseName, writeName } from "./model/names.ts";
import type { Turn, TurnKey } from "./model/workflow.ts";
import { t } from "./text.ts";
import { useTyped } from "./typed.ts";

type Props = { turn: Turn; seat: Seat; change: Change };
type NameProps = { name: Name; rename: (parts: Partial<Name>) => void };

/** An expert's turn, or what a group's members have in common. */
export function TurnFields({ turn, seat, change }: Props) {
  const { models } = useGet("/api/choices");
  const field = (key: TurnKey) => ({
    value: turn[key],
    onChange: (text: string) => change((root) => setTurn(root, seat, key, text), `${seat.step} ${seat.member} ${key}`),
  });
  const name = parseName(turn.expert);
  const rename = (parts: Partial<Name>) => field("expert").onChange(writeName({ ...name, ...parts }));
  const isExternal = name.form === "ext";
  return (
    <>
      <TextArea label={turn.expert ? t.instruction : t.groupInstruction} rows={3} {...field("instruction")} />
      {isExternal && (
        <>
          <Input label={t.url} hint={t.urlHint} type="url" placeholder="https://" {...field("api_url")} />
          <Input label={t.key} hint={t.keyHint} type="password" autoComplete="new-password" {...field("api_key")} />
          <Headers {...{ turn, seat, change }} />
        </>
      )}
      <div className="pair wide-first">
        {isExternal ? (
          <Input label={t.model} placeholder={t.usualModel} autoCapitalize="off" {...field("model")} />
        ) : (
          <Select label={t.model} {...field("model")}>
            {[...new Set(["", ...models, turn.model])].map((model) => (
              <option key={model} value={model}>
                {model || t.usualModel}
              </option>
            ))}
          </Select>
        )}
        <Input label={t.retries} inputMode="numeric" placeholder="0" {...field("retries")} />
      </div>
      {turn.expert && <Speaker name={name} rename={rename} />}
    </>
  );
}

function Speaker({ name, rename }: NameProps) {
  const { form, head, isNew } = name;
  // "new" would be read as the mark of a fresh session, and so would the start of "news".
  const id = useTyped(name.id, (id) => /#|^new$/i.test(id) || rename({ id }));
  const experts = useExperts();
  const personas = new Map([["", t.noPersona], ...experts.map(({ tag, name }) => [tag, name] as const)]);
  const isOurs = form === "temp" || form === "oasis";
  return (
    <>
      {form !== "own" && (
        <Select label={t.persona} value={head} onChange={(head) => rename({ head })}>
          {[...new Set([...personas.keys(), head])].map((tag) => (
            <option key={tag} value={tag}>
              {personas.get(tag) ?? tag}
            </option>
          ))}
        </Select>
      )}
      {isOurs && (
        <Switch
          label={t.remembers}
          hint={t.remembersHint}
          checked={form === "oasis"}
          onChange={(remembers) => rename({ form: remembers ? "oasis" : "temp", isNew: false })}
        />
      )}
      {form !== "temp" && form !== "short" && (
        <Input label={form === "ext" ? common.name : t.session} autoCapitalize="off" {...id} />
      )}
      {(form === "oasis" || form === "own") && (
        <Switch label={t.isNew} checked={isNew} onChange={(isNew) => rename({ isNew })} />
      )}
    </>
  );
}

function Headers({ turn, seat, change }: Props) {
  const written = turn.headers.map(([name, value]) => `${name}: ${value}`).join("\n");
  const typed = useTyped(written, (text) => {
    const lines = text.matchAll(/^\s*([^\s:]+):(.*)$/gm);
    const headers = Array.from(lines, ([, name = "", value = ""]): [string, string] => [name, value.trim()]);
    change((root) => setHeaders(root, seat, headers), `${seat.step} ${seat.member} headers`);
  });
  return <TextArea label={t.headers} hint={t.headersHint} rows={2} className="mono" spellCheck={false} {...typed} />;
}
