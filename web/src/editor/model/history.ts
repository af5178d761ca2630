/** Undo and redo, over the text of the file. */

const MOST_UNDONE = 200;

export interface History {
  past: readonly string[];
  text: string;
  future: readonly string[];
  /** The field that made the latest change. What is typed into one field is undone at once. */
  field?: string | undefined;
}

export const startHistory = (text: string): History => ({ past: [], text, future: [] });

export function record(history: History, text: string, field?: string): History {
  if (text === history.text) return history;
  const goesOn = field !== undefined && field === history.field;
  const past = goesOn ? history.past : [...history.past, history.text].slice(-MOST_UNDONE);
  return { past, text, future: [], field };
}

export function undo(history: History): History {
  const text = history.past.at(-1);
  if (text === undefined) return history;
  return { past: history.past.slice(0, -1), text, future: [history.text, ...history.future] };
}

export function redo(history: History): History {
  const [text, ...future] = history.future;
  return text === undefined ? history : { past: [...history.past, history.text], text, future };
}
