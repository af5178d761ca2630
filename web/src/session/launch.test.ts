import * as fc from "fast-check";
import { expect, test } from "vitest";
import { launchOf } from "./launch.ts";

test("a link gives its code and its destination", () => {
  expect(launchOf({ hash: "#/sign-in?code=abc&next=%2Fruns%2F7", search: "" })).toEqual({
    proof: { code: "abc" },
    next: "#/runs/7",
  });
  expect(launchOf({ hash: "#/runs/7?code=abc", search: "" })).toBeNull();
});

test("Telegram's data is decoded once, so that its signature still holds", () => {
  const signed = "user=%7B%22id%22%3A1%7D&auth_date=1700000000&hash=b6f1";
  const hash = `#tgWebAppData=${encodeURIComponent(signed)}&tgWebAppVersion=9.1`;
  expect(launchOf({ hash, search: "?next=/teams" })).toEqual({ proof: { init_data: signed }, next: "#/teams" });
});

test("no destination leaves the page", () => {
  const leadsHome = (next: string) => {
    const launch = launchOf({ hash: `#/sign-in?${new URLSearchParams({ code: "a", next })}`, search: "" });
    expect(new URL(launch?.next ?? "", "https://home.test/").href).toMatch(/^https:\/\/home\.test\/#\//);
  };
  fc.assert(fc.property(fc.oneof(fc.webUrl(), fc.string()), leadsHome), { seed: 1 });
});
