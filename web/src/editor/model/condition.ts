/** A condition, such as `last_post_contains:OK`, in its parts. */

export const TESTS = ["last_post_contains", "last_post_not_contains", "post_count_gte", "post_count_lt"] as const;

/** One that is negated, or is spelt in another way, is `custom`, and its whole text is its value. */
export type Condition = { test: (typeof TESTS)[number] | "custom"; value: string };

export function parseCondition(written: string): Condition {
  const test = TESTS.find((each) => written.startsWith(`${each}:`));
  return test ? { test, value: written.slice(test.length + 1) } : { test: "custom", value: written };
}

export const writeCondition = ({ test, value }: Condition) => (test === "custom" ? value : `${test}:${value}`);
