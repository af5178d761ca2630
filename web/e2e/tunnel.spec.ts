import { expect, gate, test } from "./fixture.ts";

test("through a tunnel that holds SSE back, a phone signs in and sees an answer as it is written @phone", async ({
  page,
  gateway,
  press,
}) => {
  const link = await gateway.linkFromChat(undefined, "/canvas on");
  const { hostname, edge } = gateway.tunnel();
  expect(new URL(link).origin).toBe(`https://${hostname}`);

  const rest = gate();
  gateway.model.reply = async function* () {
    yield "From afar";
    await rest.promise;
    yield ", and whole.";
  };
  const polls: string[] = [];
  page.on("request", (request) => request.url().includes("/live/poll") && polls.push(request.url()));
  await page.goto(link.replace(`https://${hostname}`, edge));
  await page.getByRole("textbox").fill("Are you there?");
  await press(page.getByRole("button", { name: "Send" }));
  await expect(page.getByRole("log")).toContainText("From afar");
  rest.resolve();
  await expect(page.getByRole("log")).toContainText("From afar, and whole.");
  expect(polls, "the WebSocket got through").toEqual([]);
});

test("the operator opens the tunnel, and a new device's link is then public @desktop", async ({
  page,
  gateway,
  open,
}) => {
  await open("/settings");
  await page.getByRole("switch", { name: "Tunnel" }).click();
  await expect(page.getByRole("switch", { name: "trycloudflare.com" })).toBeChecked();
  await page.getByRole("button", { name: "Add a device" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  expect(new URL(link).hostname).toBe(gateway.tunnel().hostname);
});
