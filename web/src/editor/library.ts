/** A person's workflows: those that the gateway keeps, and those with changes that it has not been given. */

import { token } from "~/api/client.ts";
import { useGet } from "~/api/query.ts";
import type { History } from "./model/history.ts";

/** `base` is the saved text that the changes were made to. */
export type Editing = History & { base: string };

/** By name. They outlast a visit to another screen, but stay out of storage, since one may hold a key. */
export const unsaved = new Map<string, Editing>();

token.subscribe(() => unsaved.clear());
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

export function useSavedWorkflows() {
  return useGet("/workflows").workflows.map(({ file, description }) => ({
    name: file.replace(/\.yaml$/, ""),
    description,
  }));
}

/** The gateway tells no letter case apart, and takes a name with or without its extension. */
export function isSameName(name: string, other: string) {
  const plain = (each: string) =>
    each
      .trim()
      .replace(/\s+/g, " ")
      .replace(/\.ya?ml$/i, "");
  return plain(name).toLowerCase() === plain(other).toLowerCase();
}
