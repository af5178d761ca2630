import { ChevronLeft, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button, IconButton } from "./button.tsx";
import { Boundary } from "./state.tsx";
import { common } from "./text.ts";

type Props = {
  title: string;
  subtitle?: ReactNode;
  /** Where the back arrow leads. */
  back?: string;
  /** Icon buttons, beside the title. */
  actions?: ReactNode;
  /** The one thing to do here. On a phone it floats by the thumb. */
  primary?: { label: string; icon: LucideIcon; href?: string; onClick?: () => void };
  tabs?: ReactNode;
  /** The content takes all the room, and does its own scrolling. */
  fill?: boolean;
  children: ReactNode;
};

export function Page({ title, subtitle, back, actions, primary, tabs, fill, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  // A screen reader hears of a new screen only if the focus moves.
  useEffect(() => heading.current?.focus(), []);
  useEffect(() => {
    document.title = `${title} · Caravan`;
  }, [title]);
  return (
    <div className={`page ${fill ? "fill" : ""} ${back ? "inner" : ""}`}>
      <header>
        <div className="bar">
          {back && <IconButton label={common.back} icon={ChevronLeft} href={back} className="back" />}
          <div className="heading">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            {subtitle && <p>{subtitle}</p>}
          </div>
          {actions}
          {primary && (
            <Button
              kind="primary"
              className="floating"
              icon={primary.icon}
              href={primary.href}
              onClick={primary.onClick}
            >
              {primary.label}
            </Button>
          )}
        </div>
        {tabs}
      </header>
      <div className="content" tabIndex={fill ? undefined : 0}>
        <Boundary>{children}</Boundary>
      </div>
    </div>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="section">
      <header>
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
