import { useQuery } from "@tanstack/react-query";
import { Compass, Ellipsis } from "lucide-react";
import { useEffect, useState } from "react";
import { listen, lost } from "~/api/live.ts";
import { get } from "~/api/query.ts";
import { href, useRoute } from "~/route.ts";
import { useSignal } from "~/signal.ts";
import { Boundary, Empty, List, Row, Sheet } from "~/ui/index.ts";
import logo from "./logo.svg";
import { screens } from "./screens.ts";
import { t } from "./text.ts";
import "./shell.css";

const IN_BAR = 4;

export function Shell() {
  const [path = screens[0]?.path, item] = useRoute();
  const [more, setMore] = useState(false);
  const isLost = useSignal(lost);
  const me = useQuery(get("/api/me")).data;
  useEffect(listen, []);
  const current = screens.find((screen) => screen.path === path);
  const offered = screens.filter((screen) => screen.path !== "operator" || me?.is_operator);
  const rest = offered.slice(IN_BAR);
  return (
    <div className="shell">
      <nav aria-label={t.navigation}>
        <div className="brand">
          <img src={logo} alt="" /> Caravan
        </div>
        {offered.map((screen) => (
          <a
            key={screen.path}
            href={href(screen.path)}
            className={rest.includes(screen) ? "rest" : undefined}
            aria-current={screen === current ? "page" : undefined}
          >
            <screen.icon /> {screen.label}
          </a>
        ))}
        <button type="button" aria-current={rest.some((screen) => screen === current)} onClick={() => setMore(true)}>
          <Ellipsis /> {t.more}
        </button>
      </nav>
      <main>
        <div role="status">{isLost && <p className="lost">{t.reconnecting}</p>}</div>
        <Boundary key={`${path}/${item}`}>
          {current ? (
            <current.View />
          ) : (
            <Empty icon={Compass} title={t.lost}>
              {t.lostHelp}
            </Empty>
          )}
        </Boundary>
      </main>
      {more && (
        <Sheet title={t.more} onClose={() => setMore(false)}>
          <List>
            {rest.map(({ path, label, icon: Icon }) => (
              <Row key={path} lead={<Icon />} title={label} href={href(path)} onClick={() => setMore(false)} />
            ))}
          </List>
        </Sheet>
      )}
    </div>
  );
}
