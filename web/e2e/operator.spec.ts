import { expect, expectAccessible, test } from "./fixture.ts";
import { MODEL_KEY } from "./support/model.ts";

test("a changed route takes the next message, and its cost is charted", async ({ page, gateway, open, press }) => {
  await open("/operator/routing");
  await press(page.getByRole("button", { name: /^Chat/ }));
  await press(page.getByRole("button", { name: /^Move .*atlas-mini up/ }));
  await expectAccessible(page);
  await press(page.getByRole("button", { name: "Save" }));
  await expect(page.getByRole("listitem").filter({ hasText: "Changed" })).toContainText(/atlas-mini → .*atlas-large/);

  gateway.telegram.say("Hello there");
  await expect.poll(() => gateway.telegram.sent.map(({ text }) => text).join()).toContain("Noted");
  expect(gateway.model.prompts.map(({ model }) => model)).toEqual(["atlas-mini"]);

  const shown = {
    Spend: /atlas-mini\$0\.0/,
    Health: /atlas-mini.*1 answer/,
    Bots: /telegram.*Up/i,
    People: /Ada.*Operator/,
  };
  for (const [tab, text] of Object.entries(shown)) {
    await press(page.getByRole("link", { name: tab, exact: true }));
    await expect(page.getByRole("main").getByRole("listitem").filter({ hasText: text })).toBeVisible();
    await expectAccessible(page);
  }
});

test("a key is shown once, works, and stops when it is revoked @phone", async ({ page, gateway, open, press }) => {
  await open("/operator/keys");
  await press(page.getByRole("button", { name: "New key" }));
  await page.getByLabel("What it is for").fill("Backups");
  await press(page.getByRole("button", { name: "Add" }));
  const secret = await page.getByRole("textbox", { name: "Key" }).inputValue();
  const status = async () =>
    (await fetch(`${gateway.url}/api/me`, { headers: { Authorization: `Bearer ${secret}` } })).status;
  expect(await status()).toBe(200);
  await press(page.getByRole("button", { name: "Close" }));
  await expectAccessible(page);
  for (const hidden of [secret, MODEL_KEY]) expect(await page.content()).not.toContain(hidden);

  await press(page.getByRole("button", { name: "Revoke Backups" }));
  await press(page.getByRole("dialog").getByRole("button", { name: "Revoke" }));
  await expect.poll(status).toBe(401);
});
