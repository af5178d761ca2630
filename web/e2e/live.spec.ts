import type { Page } from "@playwright/test";
import { expect, gate, test } from "./fixture.ts";
import type { Gateway } from "./support/gateway.ts";

const params = { path: { id: "night" } };

/** Has a message answered from elsewhere, and waits until that is stored. */
async function converse({ api, model }: Gateway, text: string) {
  model.reply = () => `Answer to ${text}`;
  await api.POST("/api/sessions/{id}/messages", { params, body: { text } });
  const answer = async () => (await api.GET("/api/sessions/{id}", { params })).data?.turns.at(-1)?.answer;
  await expect.poll(answer, { intervals: [50] }).toBe(`Answer to ${text}`);
}

/** The event does not bubble here, so it reaches the live connection alone, and nothing else fetches on focus. */
function setHidden(page: Page, value: boolean) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

test("a phone that sleeps misses nothing @phone", async ({ page, gateway, open }) => {
  const socket = page.waitForEvent("websocket");
  await open("/chat/night");
  await converse(gateway, "one");
  await expect(page.getByRole("log")).toContainText("Answer to one");

  await Promise.all([(await socket).waitForEvent("close"), setHidden(page, true)]);
  await converse(gateway, "two");
  await converse(gateway, "three");
  await expect(page.getByRole("log")).not.toContainText("two");
  await setHidden(page, false);
  await expect(page.getByRole("log").getByText("Answer to")).toHaveText([
    "Answer to one",
    "Answer to two",
    "Answer to three",
  ]);
});

test("where WebSockets are refused it polls, and it catches up after losing the network @desktop", async ({
  page,
  context,
  gateway,
  open,
}) => {
  await page.routeWebSocket("**/api/live", (socket) => socket.close());
  await open("/chat/night");
  const rest = gate();
  gateway.model.reply = async function* () {
    yield "Half";
    await rest.promise;
    yield " and whole";
  };
  await gateway.api.POST("/api/sessions/{id}/messages", { params, body: { text: "one" } });
  await expect(page.getByRole("log")).toContainText("Half");

  await context.setOffline(true);
  rest.resolve();
  await converse(gateway, "two");
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await context.setOffline(false);
  await expect(page.getByRole("log")).toContainText(/Half and whole.*Answer to two/);
  await expect(page.getByText("Reconnecting")).toBeHidden();
});
