import * as fc from "fast-check";
import { expect, test } from "vitest";
import { threads } from "./run.ts";

const posts = (targets: (number | null)[]) => targets.map((reply_to, place) => ({ id: place + 1, reply_to }));
const ids = (targets: (number | null)[]) =>
  threads(posts(targets)).map(({ opening, replies }) => [opening, ...replies].map(({ id }) => id));

test("a reply to a reply joins the thread of its opening post", () => {
  expect(ids([null, null, 1, 2, 3])).toEqual([
    [1, 3, 5],
    [2, 4],
  ]);
});

test("every post is shown once, whatever a model says that it answers", () => {
  const showsAll = (targets: (number | null)[]) => {
    expect(
      ids(targets)
        .flat()
        .toSorted((a, b) => a - b),
    ).toEqual(posts(targets).map(({ id }) => id));
  };
  fc.assert(fc.property(fc.array(fc.option(fc.nat(12))), showsAll), { seed: 1 });
});
