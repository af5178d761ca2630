import assert from "node:assert";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, gate, test } from "./fixture.ts";
import { StandIn } from "./support/server.ts";

const graph = (page: Page) => page.getByRole("application", { name: "Graph" });
const box = (page: Page, name: string) => graph(page).getByRole("button", { name });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const arrow = (page: Page, name: string) => graph(page).getByRole("img", { name });

const PAIR = `# Two opinions.
plan:
  - {id: idea, expert: "creative#temp#1", owner: marketing} # stays
  - {id: doubt, expert: "critical#temp#1"}
`;

test("the editor follows a workflow that is saved elsewhere, and asks before it replaces one @desktop", async ({
  page,
  gateway,
  open,
}) => {
  const saveElsewhere = (yaml: string) =>
    gateway.api.POST("/workflows", { body: { name: "Pair", schedule_yaml: yaml } });
  const instruction = page.getByRole("region", { name: "Creative" }).getByLabel("Instruction");
  await saveElsewhere(PAIR);
  await open("/workflows/Pair");
  await box(page, "Creative").click();
  await instruction.fill("Mine");
  await button(page, "Save").click();
  await expect(page.getByText("Not saved")).toBeHidden();
  await saveElsewhere(PAIR.replace("critical", "data"));
  await expect(box(page, "Analyst")).toBeVisible();

  await instruction.fill("Mine again");
  const fetched = page.waitForResponse((response) => response.url().endsWith("/workflows/Pair"));
  await saveElsewhere(PAIR);
  await (await fetched).finished();
  await button(page, "Save").click();
  await page.getByRole("dialog", { name: "This has changed" }).getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("It was not saved.")).toBeVisible();
});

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

test("a fault shows on its step, and undo mends it @phone", async ({ page, gateway, open, press }) => {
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

test("the graph and the YAML are one file, and a saved key is never shown @desktop", async ({
  page,
  gateway,
  open,
  press,
}) => {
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

const [CLAW_KEY, CLAW_SESSION] = ["openclaw-stand-in", "agent:main:ferries"];

/** It has one session, and answers in that alone. */
class OpenClaw extends StandIn<{ tool?: string; model?: string }> {
  protected async serve(
    { url, headers }: IncomingMessage,
    body: { tool?: string; model?: string },
    response: ServerResponse,
  ) {
    assert.equal(headers.authorization, `Bearer ${CLAW_KEY}`);
    if (url === "/tools/invoke" && body.tool === "sessions_list") {
      return void response.end(JSON.stringify({ result: { details: { sessions: [{ key: CLAW_SESSION }] } } }));
    }
    assert.deepEqual(
      [url, body.model, headers["x-openclaw-session-key"]],
      ["/v1/chat/completions", "openclaw/main", CLAW_SESSION],
    );
    const message = { role: "assistant", content: "The last ferry is at nine." };
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] }));
  }
}

const withOpenClaw = test.extend({
  env: async ({ env }, use) => {
    const openClaw = new OpenClaw();
    await use({ ...env, OPENCLAW_API_URL: await openClaw.start(), OPENCLAW_API_KEY: CLAW_KEY });
    openClaw.stop();
    expect(openClaw.faults).toEqual([]);
  },
});

withOpenClaw(
  "an OpenClaw session fills its step in, and runs once it is approved @phone",
  async ({ page, open, press }) => {
    const choose = (name: string) => press(page.getByRole("dialog").getByRole("button", { name }));
    await open("/workflows/ferries");
    await press(button(page, "Add the first step"));
    await choose("Approval");
    await press(button(page, "New step"));
    await choose("OpenClaw");
    await choose(CLAW_SESSION);
    await expect(page.getByLabel("API key")).toHaveValue("****");
    await press(button(page, "Run"));
    await page.getByLabel("Question or task").fill("When is the last ferry?");
    await choose("Save and run");
    await expect(box(page, "Approval")).toHaveAccessibleName(/Needs you/);
    await press(button(page, "Approve"));
    await expect(page.getByRole("region", { name: "Posts" })).toContainText("The last ferry is at nine.");
  },
);
