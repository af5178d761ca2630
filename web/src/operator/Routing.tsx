import { ArrowUp, Brain, Code, MessageCircle, PenLine, X } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { type Got, useAction, useGet } from "~/api/query.ts";
import { Avatar, Badge, Button, common, IconButton, List, Row, Section, Select, Sheet } from "~/ui/index.ts";
import { t } from "./text.ts";

type Route = Got<"/api/operator/routing">["routes"][number];

const ICONS = { chat: <MessageCircle />, writing: <PenLine />, reasoning: <Brain />, coding: <Code /> };

export function Routing() {
  const { routes, choices, forced } = useGet("/api/operator/routing");
  const [opened, setOpened] = useState<Route>();
  const force = useAction(
    (name: string) => api.PUT("/api/operator/forced", { body: { name: name || null } }),
    common.saved,
  );
  return (
    <>
      <p className="muted">{t.routingHint}</p>
      <List>
        {routes.map((route) => (
          <Row
            key={route.class}
            title={t[route.class]}
            detail={route.chain.join(" → ")}
            lead={<Avatar name={route.class}>{ICONS[route.class]}</Avatar>}
            trail={route.is_changed && <Badge tone="accent">{t.changed}</Badge>}
            onClick={() => setOpened(route)}
          />
        ))}
      </List>
      <Select label={t.forced} hint={t.forcedHint} value={forced ?? ""} onChange={(name) => force.run(name)}>
        <option value="">{t.none}</option>
        {choices.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      {opened && <Chain route={opened} choices={choices} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Chain({ route, choices, onClose }: { route: Route; choices: string[]; onClose: () => void }) {
  const [chain, setChain] = useState(route.chain);
  const params = { path: { class: route.class } };
  const save = useAction(
    (chain: string[]) => api.PUT("/api/operator/routing/{class}", { params, body: { chain } }).then(onClose),
    common.saved,
  );
  const spare = choices.filter((name) => !chain.includes(name));
  return (
    <Sheet title={t[route.class]} onClose={onClose}>
      <Section title={t.chain}>
        <List>
          {chain.map((name, place) => {
            const others = chain.toSpliced(place, 1);
            return (
              <Row
                key={name}
                title={name}
                lead={<Badge>{place + 1}</Badge>}
                trail={
                  <>
                    <IconButton
                      small
                      label={t.moveUp(name)}
                      icon={ArrowUp}
                      disabled={place === 0}
                      onClick={() => setChain(others.toSpliced(place - 1, 0, name))}
                    />
                    <IconButton
                      small
                      label={`${common.remove} ${name}`}
                      icon={X}
                      disabled={others.length === 0}
                      onClick={() => setChain(others)}
                    />
                  </>
                }
              />
            );
          })}
        </List>
      </Section>
      {spare.length > 0 && (
        <Select label={t.addToChain} value="" onChange={(name) => setChain([...chain, name])}>
          <option value="">{t.choose}</option>
          {spare.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      <div className="actions">
        {route.is_changed && <Button onClick={() => save.run([])}>{t.reset}</Button>}
        <Button kind="primary" busy={save.busy} disabled={chain === route.chain} onClick={() => save.run(chain)}>
          {common.save}
        </Button>
      </div>
    </Sheet>
  );
}
