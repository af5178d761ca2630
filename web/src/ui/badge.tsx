import type { CSSProperties, ReactNode } from "react";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

/** With `live`, a pulsing dot says that work is going on. */
export function Badge({ tone = "neutral", live, children }: { tone?: Tone; live?: boolean; children: ReactNode }) {
  return <span className={`badge ${tone} ${live ? "live" : ""}`}>{children}</span>;
}

/** A hue that is always the same for a name: FNV-1a, modulo 360. */
export function hue(name: string) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(name)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0) % 360;
}

type AvatarProps = { name: string; children?: ReactNode; size?: "small" | "large"; tint?: string | null };

/** A tile in its tint or else the name's own colour, with an emoji or icon, or else the name's first letter. */
export function Avatar({ name, children, size, tint }: AvatarProps) {
  const style = { "--tint": tint || `oklch(0.65 0.16 ${hue(name)})` } as CSSProperties;
  return (
    <span className={`avatar ${size ?? ""}`} style={style} aria-hidden>
      {children || [...name][0]?.toUpperCase()}
    </span>
  );
}
