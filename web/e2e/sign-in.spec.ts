import { expect, expectAccessible, test } from "./fixture.ts";
import { GUEST } from "./support/telegram.ts";

test("a link from chat signs in once, and leaves no trace in the address", async ({ page, gateway }) => {
  const link = await gateway.linkFromChat();
  await page.goto(link);
  await expect(page.getByRole("heading", { name: "What shall we work on?" })).toBeVisible();
  expect(page.url()).toBe(`${gateway.url}/#/`);

  await test.step("tapping the spent link again keeps the session", async () => {
    const refused = page.waitForResponse((response) => response.status() === 401);
    await page.goto(link);
    await refused;
    await expect(page.getByRole("heading", { name: "What shall we work on?" })).toBeVisible();
  });

  await test.step("for anyone else, it says what to do", async () => {
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await page.goto(link);
    await expect(page.getByRole("alert")).toContainText("/canvas");
    await expectAccessible(page);
  });
});

test("another person's link does not change the account without a yes @phone", async ({ page, gateway, open }) => {
  await open();
  const session = () => page.evaluate(() => localStorage.getItem("caravan.token"));
  const own = await session();
  await page.goto(await gateway.linkFromChat(GUEST));
  await page.getByRole("dialog", { name: "This link is" }).getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("heading", { name: "What shall we work on?" })).toBeVisible();
  expect(await session()).toBe(own);
});

test("a Mini App signs in whoever opens it, and shows them nothing of the last person @phone", async ({
  page,
  gateway,
  open,
  press,
}) => {
  await gateway.api.POST("/api/rules", { body: { text: "The operator's own rule" } });
  await open("/memory/rules");
  await expect(page.getByText("The operator's own rule")).toBeVisible();

  await gateway.linkFromChat(GUEST);
  await page.goto(`${gateway.url}/?next=/memory/rules${gateway.telegram.launchHash(GUEST)}`);
  await expect(page.getByText("No rules yet")).toBeVisible();
  expect(page.url()).toBe(`${gateway.url}/#/memory/rules`);
  await press(page.getByRole("button", { name: "More" }));
  await expect(page.getByRole("dialog").getByRole("link")).toHaveText(["Worlds", "Jobs", "Memory", "Settings"]);
});

test("a name and password sign in, and signing out ends the session @desktop", async ({ page, gateway }) => {
  await gateway.command("add-user", "baker", "rye and caraway");
  await page.goto(`${gateway.url}/#/settings`);
  await page.getByLabel("Name").fill("baker");
  await page.getByLabel("Password").fill("wheat");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("password");
  await page.getByLabel("Password").fill("rye and caraway");
  await page.keyboard.press("Enter");
  await expect(page.getByText("This device")).toBeVisible();

  const token = await page.evaluate(() => localStorage.getItem("caravan.token"));
  const ask = () => fetch(`${gateway.url}/api/me`, { headers: { Authorization: `Bearer ${token}` } });
  expect((await ask()).status).toBe(200);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Welcome to Caravan" })).toBeVisible();
  expect((await ask()).status).toBe(401);
});

test("another device is added by QR code, and is thrown out when it is revoked @desktop", async ({
  page,
  browser,
  open,
}) => {
  await open("/settings");
  await page.getByRole("button", { name: "Add a device" }).click();
  await expect(page.getByRole("img", { name: "QR code" })).not.toHaveJSProperty("naturalWidth", 0);
  const other = await browser.newPage();
  await other.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(other.getByRole("heading", { name: "What shall we work on?" })).toBeVisible();

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: /^Sign out .+/ }).click();
  await expect(other.getByRole("heading", { name: "Welcome to Caravan" })).toBeVisible();
  await other.close();
});
