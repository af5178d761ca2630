import { Compass, Ellipsis } from "lucide-react";
import { useState } from "react";
import { href, useRoute } from "~/route.ts";
import { Boundary, Empty, List, Row, Sheet } from "~/ui/index.ts";
import logo from "./logo.svg";
import { screens } from "./screens.ts";
import { t } from "./text.ts";
import "./shell.css";

const IN_BAR = 4;

export function Shell() {
  const [path = screens[0]?.path, item] = useRoute();
  const [more, setMore] = useState(false);
  const current = screens.find((screen) => screen.path === path);
  const rest = screens.slice(IN_BAR);
  return (
    <div className="shell">
      <nav aria-label={t.navigation}>
        <div className="brand">
          <img src={logo} alt="" /> Caravan
        </div>
        {screens.map((screen) => (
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
