import * as fc from "fast-check";
import { expect, test } from "vitest";
import { href, parse } from "./route.ts";

test("any names survive a trip through the hash", () => {
  const names = fc.array(fc.string({ unit: "grapheme", minLength: 1 }));
  fc.assert(
    fc.property(names, (segments) => void expect(parse(href(...segments))).toEqual(segments)),
    { seed: 1 },
  );
});

test("a query is left out, and a broken escape is kept as typed", () => {
  expect(parse("#/runs/100%?x=a/b")).toEqual(["runs", "100%"]);
});
