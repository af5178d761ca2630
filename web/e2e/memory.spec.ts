import { expect, test } from "./fixture.ts";

test("a note is written, found and forgotten @desktop", async ({ page, open }) => {
  await open("/memory");
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox").fill("- Flour comes on Tuesdays\n- The alarm code is 4711\n");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(2);

  await page.getByRole("searchbox").fill("alarm code");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Forget" }).click();
  await expect(page.getByRole("dialog")).toContainText("1 line of notes");
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();

  await expect(page.getByRole("listitem")).toHaveText(["Flour comes on Tuesdays"]);
});

test("a job is refused with its cure, then made in the device's zone, and removed @phone", async ({
  page,
  gateway,
  open,
  press,
}) => {
  // A reminder needs a chat to be sent to.
  await gateway.linkFromChat();
  await open("/jobs");
  await press(page.getByRole("button", { name: "New job" }));
  await page.getByLabel("What").fill("Feed the starter");
  await page.getByLabel("When").fill("now and then");
  await press(page.getByRole("button", { name: "Schedule" }));
  await expect(page.getByRole("alert")).toContainText("cron");

  await page.getByLabel("When").fill("every day 7:15");
  await press(page.getByRole("button", { name: "Schedule" }));
  await expect(page.getByRole("listitem")).toContainText(/Feed the starter.*Next on .*07:15/);
  await press(page.getByRole("button", { name: "Remove" }));
  await press(page.getByRole("dialog").getByRole("button", { name: "Remove" }));
  await expect(page.getByText("Nothing is scheduled")).toBeVisible();
  expect((await gateway.api.GET("/tasks")).data).toEqual([]);
});
