import { expect, gate, test } from "./fixture.ts";

test("a panel is asked, steered and watched to its verdict", async ({ page, gateway, open, press }) => {
  const opening = gate();
  gateway.model.reply = async ({ system, last }) => {
    if (system.includes("You chair")) return "Open on **Sundays**.";
    await opening.promise;
    const answer = { reply_to: 1, content: "I agree.", votes: [{ post_id: 1, direction: "up" }] };
    return JSON.stringify(last.includes("Reply and vote") ? answer : { content: "My position." });
  };
  await open("/runs");
  await press(page.getByRole("link", { name: "Ask a panel" }));
  await page.getByLabel("Question").fill("Open on Sundays?");
  await page.getByLabel("Rounds").selectOption("2");
  await expect(page.getByText("Up to 9 model calls, about $")).toBeVisible();
  await press(page.getByRole("button", { name: "Start" }));

  await page.getByLabel("Steer the run").fill("Think of the bakers");
  await press(page.getByRole("button", { name: "Send" }));
  await expect(page.getByText("The next step will read it")).toBeVisible();
  opening.resolve();
  await expect(page.getByRole("region", { name: "Result" })).toContainText("Open on Sundays.");
  const thread = page.locator(".thread").first();
  // The first post, and the answers of the three other experts.
  await expect(thread.getByRole("article")).toHaveCount(4);
  await expect(thread.getByRole("img", { name: "For" })).toBeVisible();

  await press(page.getByRole("link", { name: "Timeline" }));
  await expect(page.getByRole("listitem").filter({ hasText: "You steered it" })).toContainText("Think of the bakers");
  await press(page.getByRole("link", { name: "Steps" }));
  await press(page.getByRole("button", { name: "atlas-large" }).last());
  await expect(page.getByRole("dialog")).toContainText("Think of the bakers");

  await press(page.getByRole("button", { name: "Close" }));
  await page.getByLabel("Ask more").fill("And on holidays?");
  await press(page.getByRole("button", { name: "Send" }));
  await expect(page.getByRole("heading", { level: 1 })).toContainText("And on holidays?");
});

test("a run is approved, tried again after a failure, and stopped @phone", async ({ page, gateway, open, press }) => {
  gateway.model.reply = () => ({ status: 400 });
  const schedule_yaml = 'discussion: false\nplan: [{approve: "Go on?"}, {expert: "creative#temp#1"}]';
  const { data } = await gateway.api.POST("/topics", { body: { question: "Write the notice", schedule_yaml } });
  await open(`/runs/${data?.topic_id}`);
  const status = page.getByRole("status");
  await expect(status.getByText("Needs you")).toBeVisible();
  expect(gateway.model.prompts).toEqual([]);

  await press(page.getByRole("button", { name: "Approve" }));
  await expect(status.getByText("Failed")).toBeVisible();
  gateway.model.reply = () => new Promise(() => {});
  await press(page.getByRole("button", { name: "Try again" }));
  await expect(status.getByText("Running")).toBeVisible();
  await press(page.getByRole("button", { name: "Stop" }));
  await expect(status.getByText("Stopped")).toBeVisible();
});
