import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

export function List({ label, children }: { label?: string; children: ReactNode }) {
  return (
    <ul className="list" aria-label={label}>
      {children}
    </ul>
  );
}

type RowProps = {
  title: ReactNode;
  detail?: ReactNode;
  /** An avatar or an icon. */
  lead?: ReactNode;
  /** Badges and buttons. They are outside the row's own link or button. */
  trail?: ReactNode;
  href?: string;
  onClick?: () => void;
};

export function Row({ title, detail, lead, trail, href, onClick }: RowProps) {
  const Main = href ? "a" : onClick ? "button" : "div";
  return (
    <li className="row">
      {lead}
      <Main className="main" href={href} onClick={onClick} type={Main === "button" ? "button" : undefined}>
        <span className="title">{title}</span>
        {detail && <span className="detail">{detail}</span>}
      </Main>
      {trail}
      {href && <ChevronRight className="chevron" />}
    </li>
  );
}
