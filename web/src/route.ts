/** Routes live in the hash, so a link never reaches a server's log, and plain anchors navigate. */

import { useSyncExternalStore } from "react";

/** `href("teams", "a/b")` is `#/teams/a%2Fb`. */
export function href(...segments: (string | number)[]) {
  return `#/${segments.map(encodeURIComponent).join("/")}`;
}

export function parse(hash: string): string[] {
  const [path = ""] = hash.replace(/^#/, "").split("?");
  return path.split("/").filter(Boolean).map(decode);
}

function decode(segment: string) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** Goes to an `href`. With `replace`, Back skips the screen that is left. */
export function go(to: string, { replace = false } = {}) {
  if (replace) location.replace(to);
  else location.hash = to;
}

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** The route's segments: `["runs", "7"]` at `#/runs/7`. */
export function useRoute() {
  return parse(useSyncExternalStore(subscribe, () => location.hash));
}
