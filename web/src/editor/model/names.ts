/** An expert's name, such as `lawyer#oasis#contracts#new`, in its parts. */

const FORMS = ["temp", "oasis", "ext"] as const;

export interface Name {
  /** `own` is a session of the user's, and `short` stands for another name in the plan. */
  form: (typeof FORMS)[number] | "own" | "short";
  /** The tag, or an own session's title. */
  head: string;
  id: string;
  /** Each run gets a fresh id. */
  isNew: boolean;
}

export function parseName(written: string): Name {
  const [head = "", ...rest] = written.split("#");
  const isNew = rest.at(-1)?.toLowerCase() === "new";
  if (isNew) rest.pop();
  const form = FORMS.find((each) => each === rest[0]?.trim().toLowerCase());
  if (form) return { form, head, id: rest.slice(1).join("#"), isNew };
  return { form: rest.length > 0 || isNew ? "own" : "short", head, id: rest.join("#"), isNew };
}

export function writeName({ form, head, id, isNew }: Name): string {
  if (form === "short") return head;
  return [head, ...(form === "own" ? [] : [form]), id, ...(isNew ? ["new"] : [])].join("#");
}

/** Two steps with one name are one expert, who is not shown their own posts. A new step gets someone new. */
export function freshName(form: Name["form"], head: string, taken: readonly string[]): string {
  for (let count = 1; ; count++) {
    const name = writeName({ form, head, id: String(count), isNew: false });
    if (!taken.includes(name)) return name;
  }
}
