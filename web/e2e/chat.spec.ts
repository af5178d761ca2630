import { text } from "node:stream/consumers";
import { expect, gate, test } from "./fixture.ts";

test("an answer streams in, a file goes with a message, and the conversation is kept", async ({
  page,
  gateway,
  open,
  press,
}) => {
  const rest = gate();
  gateway.model.reply = async function* () {
    yield "Rye sold ";
    await rest.promise;
    yield "**best**.";
  };
  await open();
  const picker = page.waitForEvent("filechooser");
  await press(page.getByRole("button", { name: "Attach a file" }));
  await (await picker).setFiles({ name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from("rye,212\nwheat,187") });
  await expect(page.getByRole("button", { name: "Remove sales.csv" })).toBeVisible();
  await page.getByRole("textbox").fill("Which sold best?");
  await press(page.getByRole("button", { name: "Send" }));

  const log = page.getByRole("log");
  await expect(log).toContainText("Rye sold");
  rest.resolve();
  await expect(log.locator("strong")).toHaveText("best");
  await expect(log).toContainText("atlas-large");
  expect(gateway.model.prompts).toHaveLength(1);
  expect(gateway.model.prompts[0]?.all).toContain("rye,212");

  await press(page.getByRole("link", { name: "Back" }));
  await press(page.getByRole("link", { name: "Which sold best?" }));
  await press(log.getByRole("button", { name: "sales.csv" }));
  const download = page.waitForEvent("download");
  await press(page.getByRole("button", { name: "Download" }));
  expect(await text(await (await download).createReadStream())).toBe("rye,212\nwheat,187");
});

test("a message that cannot be sent stays in the box, and an answer can be stopped @desktop", async ({
  page,
  gateway,
  open,
}) => {
  gateway.model.reply = async function* () {
    yield "Once upon";
    await gate().promise;
  };
  await open("/chat/story");
  await page.route("**/messages", (route) => route.abort(), { times: 1 });
  const box = page.getByRole("textbox");
  await box.fill("Tell a story");
  await box.press("Enter");
  await expect(page.getByText("Caravan can’t be reached")).toBeVisible();
  await expect(box).toHaveValue("Tell a story");

  await box.press("Enter");
  await expect(page.getByRole("log")).toContainText("Once upon");
  await expect(box).toHaveValue("");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("log")).toContainText("Stopped");

  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("heading", { name: "What shall we work on?" })).toBeVisible();
  expect((await gateway.api.GET("/api/sessions")).data).toEqual([]);
});
