import type { Page } from "@playwright/test";
import { expect, expectAccessible, gate, test } from "./fixture.ts";

const graph = (page: Page) => page.getByRole("application", { name: "Graph" });
const box = (page: Page, name: string) => graph(page).getByRole("button", { name });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const arrow = (page: Page, name: string) => graph(page).getByRole("img", { name });

const PAIR = `# Two opinions.
plan:
  - {id: idea, expert: "creative#temp#1", owner: marketing} # stays
  - {id: doubt, expert: "critical#temp#1"}
`;

test("a fan-in workflow is drawn, saved, run and watched to its end", async ({ page, gateway, open, press }) => {
  const critic = gate();
  gateway.model.reply = async function* ({ all }) {
    if (all.includes("Merge both")) return yield "Open on Sundays in summer.";
    if (all.includes("Find an angle")) return yield "Sell <script>alert(1)</script> buns.";
    yield "The oven ";
    await critic.promise;
    yield "is too small.";
  };
  await open("/workflows");
  await press(button(page, "New workflow"));
  await page.getByLabel("Name").fill("Sundays");
  await press(button(page, "Start drawing"));

  const steps = { Creative: "Find an angle.", Critic: "Find a flaw.", Synthesis: "Merge both." };
  for (const [expert, instruction] of Object.entries(steps)) {
    await press(button(page, "Add a step"));
    await press(page.getByRole("dialog").getByRole("button", { name: /^Expert A model/ }));
    await press(page.getByRole("dialog").getByRole("button", { name: expert }));
    await page.getByRole("region", { name: expert }).getByLabel("Instruction").fill(instruction);
  }
  await press(button(page, "Close"));
  for (const expert of ["Creative", "Critic"]) {
    await press(box(page, expert));
    await press(button(page, "Connect"));
    await press(box(page, "Synthesis"));
    await expect(arrow(page, `From ${expert} to Synthesis`)).toBeAttached();
  }
  await expectAccessible(page);
  await press(button(page, "Save"));
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await press(button(page, "Run"));
  await page.getByLabel("Question or task").fill("Open on Sundays?");
  await press(page.getByRole("dialog").getByRole("button", { name: "Run" }));
  await expect(box(page, "Creative")).toHaveAccessibleName(/Done/);
  await expect(box(page, "Critic")).toHaveAccessibleName(/Running/);
  await expect(page.getByRole("region", { name: "Posts" })).toContainText("Sell <script>alert(1)</script> buns.");
  critic.resolve();
  await expect(box(page, "Synthesis")).toHaveAccessibleName(/Done/);
  await expect(page.getByRole("region", { name: "Posts" })).toContainText("Open on Sundays in summer.");
  expect(gateway.model.prompts.at(-1)?.all).toMatch(/buns[\s\S]*too small|too small[\s\S]*buns/);
  await expectAccessible(page);

  await press(box(page, "Synthesis"));
  await expect(page.getByRole("region", { name: "Synthesis" })).toContainText("atlas-large");
  await press(page.getByRole("button", { name: "Redo from this step" }));
  await expect.poll(() => gateway.model.prompts.length).toBe(4);
  await expect(box(page, "Synthesis")).toHaveAccessibleName(/Done/);
});

test("a fault shows on its step, and undo mends it", async ({ page, gateway, open, press }) => {
  await gateway.api.POST("/workflows", { body: { name: "pair", schedule_yaml: PAIR } });
  await open("/workflows/pair");
  await press(box(page, "Critic"));
  await page.getByLabel("Retries").fill("99");
  await expect(box(page, "Critic")).toContainText("retries");
  await expect(box(page, "Creative")).not.toContainText("retries");
  await expectAccessible(page);
  await press(button(page, "Undo"));
  await expect(box(page, "Critic")).not.toContainText("retries");
  await expect(button(page, "Save")).toBeDisabled();
});

test("the graph and the YAML are one file, and a saved key is never shown", async ({ page, gateway, open, press }) => {
  await gateway.api.POST("/workflows", { body: { name: "pair", schedule_yaml: PAIR } });
  await open("/workflows/pair");
  await press(box(page, "Creative"));
  await press(button(page, "New step"));
  await press(page.getByRole("button", { name: "External API" }));
  await page.getByLabel("URL").fill("https://models.example/v1");
  await page.getByLabel("API key").fill("sk-typed-here");
  await page.getByLabel("Headers").pressSequentially("X-Label: ferry");
  await press(button(page, "Condition"));
  await page.getByLabel("Value").fill("DOUBT");
  await page.getByLabel("Go to").selectOption("doubt");
  await expect(arrow(page, "From External API to Critic: has “DOUBT”")).toBeAttached();
  await press(button(page, "Save"));

  await page.getByRole("radio", { name: "YAML" }).check();
  const yaml = page.getByRole("textbox", { name: "YAML" });
  await expect(yaml).toHaveValue(/^# Two opinions.*owner: marketing} # stays.*api_key: .?masked-.*X-Label: ferry/s);
  await expectAccessible(page);
  await yaml.fill((await yaml.inputValue()).replace("critical#", "lawyer#"));
  await page.getByRole("radio", { name: "Graph" }).check();
  await expect(box(page, "Lawyer")).toBeVisible();
});

test("dragging connects steps and moves them, until they are laid out again @desktop", async ({
  page,
  gateway,
  open,
}) => {
  await gateway.api.POST("/workflows", { body: { name: "pair", schedule_yaml: PAIR } });
  await open("/workflows/pair");
  const saved = async () => {
    await page.keyboard.press("Control+s");
    await expect(button(page, "Save")).toBeDisabled();
    await expect(page.getByText("Not saved")).toBeHidden();
    return (await gateway.api.GET("/workflows/{name}", { params: { path: { name: "pair" } } })).data?.schedule_yaml;
  };
  await box(page, "Creative").locator("+ .source").dragTo(box(page, "Critic"), { steps: 5 });
  await box(page, "Critic").dragTo(graph(page), { targetPosition: { x: 150, y: 500 }, steps: 5 });
  expect(await saved()).toMatch(/depends_on: \[idea], position: \[-\d+, \d+]/);
  await button(page, "Lay out automatically").click();
  expect(await saved()).not.toContain("position");
});
