import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Makes it a link. */
  href?: string;
  busy?: boolean;
  small?: boolean;
};

export function Button({ kind = "plain", icon: Icon, href, busy, small, className = "", children, ...rest }: Props) {
  const classes = `button ${kind} ${small ? "small" : ""} ${className}`;
  const content = (
    <>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </>
  );
  return href ? (
    <a className={classes} href={href} aria-label={rest["aria-label"]} title={rest.title}>
      {content}
    </a>
  ) : (
    <button type="button" className={classes} {...rest} disabled={busy || rest.disabled}>
      {content}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { label: string; icon: LucideIcon }) {
  return <Button kind="quiet" {...rest} className={`icon ${rest.className ?? ""}`} aria-label={label} title={label} />;
}
