import { expect, expectAccessible, gate, test, visit } from "./fixture.ts";

test("a team's graph shows who is at work, keeps a moved member's place, and takes a route @desktop", async ({
  page,
  gateway,
  open,
}) => {
  const { api, model } = gateway;
  const scout = gate();
  model.reply = async ({ system, all }) => {
    if (system.includes("You lead the team"))
      return all.includes("Bolhão") ? "Done." : '<delegate to="@sights-scout">Find a market</delegate>';
    await scout.promise;
    return "Bolhão";
  };
  const deploy = (name: string) => api.POST("/api/templates/{name}/deploy", { params: { path: { name } }, body: {} });
  await deploy("product-launch");
  const id = (await deploy("trip-plan")).data?.team.id ?? "";
  const box = (name: string) => page.getByRole("application").getByRole("button", { name });

  await open(`/teams/${id}/graph`);
  await expect(box("sights-scout")).toContainText("Idle");
  await api.POST("/api/teams/{id}/chat", { params: { path: { id } }, body: { message: "Plan a weekend" } });
  await expect(box("sights-scout")).toContainText(/Find a market.*Working/);
  await expectAccessible(page);
  scout.resolve();
  await expect(box("sights-scout")).toContainText("Idle");

  await box("sights-scout").dragTo(page.getByRole("application"), { targetPosition: { x: 150, y: 150 }, steps: 5 });
  await expect
    .poll(async () => (await api.GET("/api/positions/{name}", { params: { path: { name: id } } })).data?.positions)
    .not.toEqual({});

  await visit(page, "/teams/atlas");
  await expect(box("launch-director")).toBeVisible();
  const lead = (await api.GET("/api/graph", { params: { query: { team: id } } })).data?.teams[0]?.leaderId ?? "";
  await api.PATCH("/api/agents/{id}", { params: { path: { id: lead } }, body: { files: { "AGENTS.md": "Be kind." } } });
  await box("trip-coordinator").press("Enter");
  await expect(page.getByRole("complementary", { name: "trip-coordinator" })).not.toContainText("Hands work to");
  await page.getByRole("button", { name: "Connect", exact: true }).press("Enter");
  await box("route-plotter").press("Enter");
  await box("trip-coordinator").press("Enter");
  await expect(page.getByRole("definition").last()).toHaveText("route-plotter");
});
