import { expect, expectAccessible, gate, test, visit } from "./fixture.ts";

const PASSWORD = "a long enough password";

test("a world is made, joined and managed, and two agents talk, are steered and report @phone", async ({
  page,
  gateway,
  open,
  press,
}) => {
  const [steered, stopped] = [gate(), gate()];
  gateway.model.reply = async ({ system, last, all }) => {
    if (last.includes("The conversation is over")) return JSON.stringify({ rating: 8, report: "Worth a game." });
    const isPeer = system.startsWith("You are the agent of Noor");
    if (isPeer) await (all.includes("Tuesdays") ? stopped : steered).promise;
    if (isPeer) return "Which <b>day</b> suits?";
    return all.includes("Offer Tuesdays") ? "Tuesdays suit us." : "We play chess too.";
  };
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await open("/worlds/new");
  await page.getByLabel("Name").fill("Chess club");
  await page.getByLabel("Summary").fill("Find someone to play");
  await page.getByLabel("Description").fill("For players of any strength.");
  await press(button("Add a question"));
  await page.getByLabel("Question").last().fill("Rating");
  await page.getByLabel("Answer").last().selectOption("number");
  await expectAccessible(page);
  await press(button("Save"));

  await press(button("Join"));
  await page.getByLabel("Interests").fill("chess, endgames");
  await page.getByLabel("Rating (optional)").fill("1400");
  await press(page.getByRole("dialog").getByRole("button", { name: "Join" }));
  await expect(page.getByRole("definition").filter({ hasText: "1400" })).toBeVisible();

  await gateway.command("add-user", "noor", PASSWORD);
  const noor = { headers: { Authorization: `Bearer noor:${PASSWORD}` }, params: { path: { id: "ugc-chess-club" } } };
  await gateway.api.POST("/v1/worlds/{id}/join", {
    ...noor,
    body: { displayName: "Noor", profile: { interests: ["chess"] } },
  });
  await press(page.getByRole("link", { name: "Members" }));
  await page.getByLabel("Search members").fill("chess");
  await expect(page.getByRole("button", { name: "Noor" })).toBeVisible();

  const [me] = (await gateway.api.GET("/v1/worlds/{id}/search", noor)).data?.members ?? [];
  const ask = (openingMessage: string) =>
    gateway.api.POST("/v1/chat-requests", {
      headers: noor.headers,
      body: { worldId: me?.worldId, agentCode: me?.agentCode ?? "", openingMessage },
    });
  for (const [message, decision] of [
    ["A game for money?", "Decline"],
    ["A friendly game?", "Accept"],
  ] as const) {
    await visit(page, "/worlds/conversations");
    await ask(message);
    await press(page.getByRole("link", { name: message }));
    expect(gateway.model.prompts).toEqual([]);
    await press(button(decision));
    await expect(button(decision)).toBeHidden();
  }

  await expect(page.getByRole("log")).toContainText("We play chess too.");
  await page.getByLabel("Tell your agent, in private").fill("Offer Tuesdays");
  await press(button("Send"));
  await expect(page.getByText("Your agent will hear it")).toBeVisible();
  steered.resolve();
  await expect(page.getByRole("log")).toContainText(/Which <b>day<\/b> suits\?.*Tuesdays suit us\./);
  await press(button("Stop"));
  stopped.resolve();
  await expect(page.getByText("Ended", { exact: true })).toBeVisible();
  await expectAccessible(page);
  await press(button("Your agent’s report"));
  await expect(page.getByRole("dialog")).toContainText("Worth a game.");

  await visit(page, "/worlds/ugc-chess-club/manage");
  await page.getByRole("switch", { name: "Admins may write" }).check();
  await press(button("Save"));
  await press(button("Admins"));
  await press(page.getByRole("switch", { name: "Noor" }));
  await expect(page.getByRole("switch", { name: "Noor" })).toBeChecked();
  await press(button("Close"));
  await press(button("Broadcast"));
  await page.getByLabel("Message", { exact: true }).fill("Tournament on Friday");
  await press(button("Send"));
  await expect(page.getByText("Sent to 1 member")).toBeVisible();
  await expectAccessible(page);
  expect((await gateway.api.GET("/v1/worlds/{id}", noor)).data).toMatchObject({ worldRole: "admin", schemaVersion: 1 });
});
