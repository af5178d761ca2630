/** The file that is being edited. Its text is the only state: the graph is read from it, and edits are made to it. */

import { keepPreviousData, queryOptions, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { ApiError, answer, api } from "~/api/client.ts";
import { queries, refresh } from "~/api/query.ts";
import { common, confirmOverwrite } from "~/ui/index.ts";
import { type Editing, unsaved } from "./library.ts";
import { applyEdit, type Edit, withDescription } from "./model/edits.ts";
import { type History, record, redo, startHistory, undo } from "./model/history.ts";
import { descriptionOf, readWorkflow } from "./model/workflow.ts";

const BLANK = "version: 2\ndiscussion: false\nplan: []\n";
const PAUSE_BEFORE_CHECK_MS = 250;

/** What is typed into one `field` without a break is undone at once. */
export type Change = (edit: Edit, field?: string) => void;
export type File = ReturnType<typeof useFile>;

/** Null, if no workflow has been saved under that name. */
const savedText = (name: string) =>
  queryOptions({
    queryKey: ["/workflows/{name}", name],
    async queryFn() {
      try {
        const saved = await answer(api.GET("/workflows/{name}", { params: { path: { name } } }));
        const text = saved.schedule_yaml ?? BLANK;
        // A description that was given beside the file would be lost at the next save.
        return descriptionOf(text) || !saved.description ? text : withDescription(text, saved.description);
      } catch (error) {
        if (error instanceof ApiError && error.status === 404) return null;
        throw error;
      }
    },
  });

export function useFile(name: string) {
  const saved = useSuspenseQuery(savedText(name)).data;
  const [edited, setEdited] = useState(unsaved.get(name));
  const stored = saved ?? BLANK;
  // With no change of its own, the editor follows what is saved elsewhere.
  const current = (own?: Editing): Editing =>
    own && (own.text !== own.base || own.base === stored) ? own : { ...startHistory(stored), base: stored };
  const history = current(edited);
  const { text } = history;
  const isChanged = text !== stored;
  const update = (next: (history: History) => History) =>
    setEdited((old) => ({ ...next(current(old)), base: current(old).base }));
  useEffect(
    () => void (isChanged && edited ? unsaved.set(name, edited) : unsaved.delete(name)),
    [name, edited, isChanged],
  );

  return {
    name,
    text,
    workflow: useMemo(() => readWorkflow(text), [text]),
    exists: saved !== null,
    isChanged,
    undo: history.past.length > 0 ? () => update(undo) : undefined,
    redo: history.future.length > 0 ? () => update(redo) : undefined,
    write: (text: string, field?: string) => update((old) => record(old, text, field)),
    change: ((edit, field) => update((old) => record(old, applyEdit(old.text, edit), field))) as Change,
    async save() {
      if (isChanged && history.base !== stored && !(await confirmOverwrite())) throw new Error(common.notSaved);
      await api.POST("/workflows", { body: { name, schedule_yaml: text } });
      await refresh("/workflows");
      const base = queries.getQueryData(savedText(name).queryKey) ?? text;
      if (unsaved.get(name)?.text === text) unsaved.delete(name);
      // It comes back with its keys masked, and then nothing that can be undone should hold one.
      setEdited((old) => (!old || (old.text === text && base !== text) ? undefined : { ...old, base }));
    },
  };
}

/** The gateway's verdict on a text, asked for when typing pauses. */
export function useCheck(text: string) {
  const [yaml, setYaml] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setYaml(text), PAUSE_BEFORE_CHECK_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return useQuery({
    queryKey: ["/api/workflows/check", yaml],
    queryFn: () => answer(api.POST("/api/workflows/check", { body: { yaml } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}

export type Check = NonNullable<ReturnType<typeof useCheck>>;
