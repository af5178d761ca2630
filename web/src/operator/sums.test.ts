import { expect, test } from "vitest";
import { lastDays, roundUp } from "./sums.ts";

test("days are counted in UTC, across a year's end", () => {
  expect(lastDays(3, Date.parse("2027-01-01T23:30:00-05:00"))).toEqual(["2026-12-31", "2027-01-01", "2027-01-02"]);
});

test.each([
  [0, 1],
  [0.0031, 0.004],
  [2, 2],
  [81, 100],
])("the axis for %d ends at %d", (amount, top) => {
  expect(roundUp(amount)).toBeCloseTo(top, 9);
});
