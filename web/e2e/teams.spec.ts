import type { Page } from "@playwright/test";
import { expect, gate, test } from "./fixture.ts";
import type { Gateway } from "./support/gateway.ts";

const column = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

async function deploy({ api }: Gateway) {
  const { data } = await api.POST("/api/templates/{name}/deploy", {
    params: { path: { name: "trip-plan" } },
    body: {},
  });
  return data?.team.id ?? "";
}

test("a team is deployed, works on a goal, and has a task moved", async ({ page, gateway, open, press }) => {
  const rest = gate();
  async function* scouting() {
    yield "The market ";
    await rest.promise;
    yield "opens at eight.";
  }
  gateway.model.reply = ({ system, all }) => {
    if (!system.includes("You lead")) return scouting();
    return all.includes("opens at eight") ? "Go early." : '<delegate to="@sights-scout">Find a market</delegate>';
  };
  await open("/teams");
  await press(page.getByRole("link", { name: "New team" }));
  await page.getByRole("searchbox").fill("itinerary");
  await press(page.getByRole("link", { name: "Trip planners" }));
  await press(page.getByRole("button", { name: "sights-scout" }));
  await page.getByLabel("Model").selectOption({ label: "atlas-mini" });
  await press(page.getByRole("button", { name: "Done" }));
  await page.getByLabel("Team name").fill("Weekend");
  await press(page.getByRole("button", { name: "Deploy team" }));
  await expect(page.getByRole("heading", { name: "Weekend" })).toBeVisible();

  await page.getByLabel("Message the team").fill("Plan a day in Porto");
  await press(page.getByRole("button", { name: "Send" }));
  await expect(page.getByRole("article").filter({ hasText: "The market" })).toContainText("sights-scout");
  await press(page.getByRole("link", { name: "Board" }));
  await expect(column(page, "In progress")).toContainText("Find a market");
  rest.resolve();
  await expect(column(page, "Done")).toContainText("Find a market");
  await press(page.getByRole("link", { name: "Chat" }).last());
  await expect(page.getByRole("log")).toContainText("Go early.");
  expect(gateway.model.prompts.map(({ model }) => model)).toEqual(["atlas-large", "atlas-mini", "atlas-large"]);

  await press(page.getByRole("link", { name: "Board" }));
  await press(page.getByRole("button", { name: "New task" }));
  await page.getByLabel("Subject").fill("Buy tickets");
  await press(page.getByRole("button", { name: "Add" }));
  await press(column(page, "To do").getByRole("button", { name: "Buy tickets" }));
  await press(page.getByRole("dialog").getByRole("button", { name: "Done" }));
  await expect(column(page, "Done")).toContainText("Buy tickets");
});

test("a task moves by keyboard and by drag @desktop", async ({ page, gateway, open }) => {
  const id = await deploy(gateway);
  await gateway.api.POST("/api/team/{name}/task", { params: { path: { name: id } }, body: { subject: "Buy tickets" } });
  await open(`/teams/${id}/board`);
  await column(page, "To do").getByRole("button").focus();
  for (const next of ["In progress", "Done"]) {
    await page.keyboard.press("Shift+ArrowRight");
    await expect(column(page, next).getByRole("button")).toBeFocused();
  }
  await column(page, "Done").getByRole("button").dragTo(column(page, "Cancelled"));
  await expect(column(page, "Cancelled")).toContainText("Buy tickets");
  const { data } = await gateway.api.GET("/api/teams/{id}/tasks", { params: { path: { id } } });
  expect(data).toMatchObject([{ status: "cancelled" }]);
});

test("an agent's model, temperature and files, and the team's rules, reach the model @phone", async ({
  page,
  gateway,
  open,
  press,
}) => {
  await open(`/teams/${await deploy(gateway)}/members`);
  await press(page.getByRole("link", { name: "trip-coordinator" }));
  await page.getByLabel("Model").selectOption({ label: "atlas-mini" });
  await page.getByLabel("Temperature").fill("0.3");
  await press(page.getByRole("button", { name: "Save" }));
  const rewrite = async (title: string, content: string) => {
    await press(page.getByRole("button", { name: `Edit: ${title}` }));
    await page.getByRole("textbox", { name: title }).fill(content);
    await press(page.getByRole("button", { name: "Save" }).last());
    await expect(page.getByRole("button", { name: `Edit: ${title}` })).toBeVisible();
  };
  await rewrite("SOUL.md", "You love trams.");
  await press(page.getByRole("link", { name: "Back" }));
  await press(page.getByRole("link", { name: "Brief" }));
  await rewrite("Rules", "Never fly.");

  await press(page.getByRole("link", { name: "Chat" }));
  await page.getByLabel("Message the team").fill("Hello");
  await press(page.getByRole("button", { name: "Send" }));
  await expect(page.getByRole("log")).toContainText("Noted.");
  expect(gateway.model.prompts).toMatchObject([{ model: "atlas-mini", temperature: 0.3 }]);
  for (const words of ["You love trams.", "Never fly."]) expect(gateway.model.prompts[0]?.all).toContain(words);
});
