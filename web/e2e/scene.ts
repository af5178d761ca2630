/** A bakery's week with Caravan: something on every screen, made through the API with a scripted model. */

import type { Page } from "@playwright/test";
import { expect, loaded, visit } from "./fixture.ts";
import type { Gateway } from "./support/gateway.ts";
import type { Prompt, Reply } from "./support/model.ts";

const COSTING = `At **€4.20** a loaf, you keep €1.55.

| Item | Per loaf | Share |
|---|--:|--:|
| Flour and salt | €0.62 | 15% |
| Labour | €1.48 | 35% |
| Oven and rent | €0.55 | 13% |

Two things would help most:

- Fill the second deck, which halves the oven’s cost.
- Buy flour by the pallet, from March.`;

const VERDICT = `**Open on Sunday mornings for eight weeks, then decide.** Sunday brings the market crowd, and a short menu keeps the cost to one extra shift.

The critic doubts that the sales are new, so compare whole weeks.`;

/** By expert, in the order of their opening posts. */
const VIEWS = [
  {
    name: "Economist",
    opening:
      "The market across the square brings about 900 people each Sunday. If one in twelve buys, that pays for the shift twice over.",
    reply: { reply_to: 2, content: "Fair. Compare whole weeks, and moved trade cancels out.", up: 4 },
  },
  {
    name: "Critic",
    opening: "Much of that is Saturday’s trade, moved by a day. And the bakers would lose their only lie-in.",
    reply: { reply_to: 1, content: "I could accept a trial, if the shift is voluntary.", down: 1 },
  },
  {
    name: "Creative",
    opening: "Try mornings only, with five things on the menu. A queue at ten is the best advertisement there is.",
    reply: { reply_to: 4, content: "Cinnamon buns alone would get you there.", up: 1 },
  },
  {
    name: "Analyst",
    opening: "Break-even is 62 customers at today’s average of €7.40. Saturdays bring 210.",
    reply: { reply_to: 3, content: "A short menu also halves the waste.", up: 1 },
  },
];

function post({ system, last }: Prompt) {
  const view = VIEWS.find(({ name }) => system.startsWith(`You are ${name}`));
  if (!last.includes("Reply and vote")) return JSON.stringify({ content: view?.opening });
  const { up, down, ...reply } = view?.reply ?? {};
  return JSON.stringify({ ...reply, votes: [{ post_id: up ?? down, direction: up ? "up" : "down" }] });
}

const DELEGATION = `I’ll have the sights and the stays looked into side by side.
<delegate to="@sights-scout">Find sights and bakeries worth a visit in Porto</delegate>
<delegate to="@route-plotter">Compare trains, and two places to stay near Bolhão</delegate>`;

const REPORT = `**Two days in Porto for six come to about €1,140.**

1. Saturday: the 08:09 train, Bolhão market, and a class at a bakery in Gaia.
2. Sunday: the river walk to Foz, and the 17:32 home.

Book the class first: it has eight places.`;

const never = new Promise<never>(() => {});

function script(prompt: Prompt): Reply | Promise<Reply> {
  const { system, last, all } = prompt;
  const finding = FINDINGS.find(([instruction]) => last.includes(instruction));
  if (finding) return finding[1];
  if (system.includes("You chair a panel")) return VERDICT;
  if (system.includes("panel of experts")) return all.includes("second oven") ? never : post(prompt);
  if (system.includes("You lead the team")) return all.includes(", by sights-scout") ? REPORT : DELEGATION;
  if (system.includes("You are sights-scout"))
    return "Bolhão market opens at eight, and the class in Gaia is €35 a head.";
  if (system.includes("You are route-plotter"))
    return "The 08:09 takes under three hours. Both guest houses have three twin rooms.";
  return last.includes("sourdough") ? COSTING : "Done. It is short, and friendly in tone.";
}

const PANEL = `repeat: true
plan: [{expert: "economist#temp#1"}, {expert: "critical#temp#1"}, {expert: "creative#temp#1"}, {expert: "data#temp#1"}]`;

const NOTICE = `# Works out a new price, and announces it.
discussion: false
plan:
  - {id: costs, expert: "cost_controller#temp#1", instruction: Find what has gone up}
  - {id: rivals, expert: "economist#temp#1", instruction: Compare nearby bakeries}
  - {id: regulars, expert: "common_person#temp#1", instruction: Say what would feel fair}
  - {id: draft, depends_on: [costs, rivals, regulars], expert: "creative#temp#1", instruction: Write the notice}
  - {id: ok, depends_on: draft, approve: "Send this to the wholesale customers?"}`;

/** By their instruction. */
const FINDINGS = Object.entries({
  "Find what has gone up": "Flour is up 11% and power 6%, which adds 14 cents to a loaf.",
  "Compare nearby bakeries": "The two nearest charge €4.40 and €4.60, so there is room.",
  "Say what would feel fair": "Twenty cents is fine, if you tell me before I reach the till.",
  "Write the notice": "From 1 March, loaves go up by 20 cents. It is our first rise in two years.",
});

/** Sets the scene, and gives the route of each screen by name. */
export async function setScene(gateway: Gateway) {
  const { api, model } = gateway;
  // The gateway learns the name and the chat of whoever speaks to it.
  await gateway.linkFromChat();
  model.reply = script;
  const settled = (id: string) =>
    expect
      .poll(async () => (await api.GET("/api/runs/{id}", { params: { path: { id } } })).data?.status, {
        intervals: [50],
      })
      .not.toBe("running");
  const ask = async (question: string, schedule_yaml = PANEL) =>
    (await api.POST("/topics", { body: { question, schedule_yaml, max_rounds: 2 } })).data?.topic_id ?? "";
  const deploy = async (name: string, title: string) =>
    (await api.POST("/api/templates/{name}/deploy", { params: { path: { name } }, body: { name: title } })).data;

  for (const [id, text] of [
    ["supplier", "Draft a note to the flour mill about late deliveries"],
    ["costing", "What does a sourdough loaf really cost us?"],
  ] as const) {
    await api.POST("/api/sessions/{id}/messages", { params: { path: { id } }, body: { text } });
  }

  const panel = await ask("Should the bakery open on Sundays?");
  await settled(panel);
  await api.POST("/workflows", { body: { name: "price-notice", schedule_yaml: NOTICE } });
  const waiting = await ask("Announce the new prices", NOTICE);
  await settled(waiting);

  await deploy("product-launch", "Easter range");
  await deploy("software-dev", "Web shop");
  const trip = await deploy("trip-plan", "Staff weekend");
  const team = trip?.team.id ?? "";
  const params = { path: { id: team } };
  await api.POST("/api/teams/{id}/chat", { params, body: { message: "Plan a staff weekend in Porto for six" } });
  await expect
    .poll(async () => (await api.GET("/api/teams/{id}/messages", { params })).data?.runs, { intervals: [50] })
    .toEqual([]);
  await api.PUT("/api/team-rules/{id}", {
    params,
    body: { content: "- Give prices in euros.\n- Prefer trains to flights." },
  });
  for (const [subject, owner, status, priority] of [
    ["Book the baking class in Gaia", "trip-coordinator", "in_progress", "urgent"],
    ["Ask who needs a vegetarian dinner", "", "pending", "medium"],
    ["Check the group fare for the 08:09", "route-plotter", "pending", "high"],
  ] as const) {
    const added = await api.POST("/api/team/{name}/task", {
      params: { path: { name: team } },
      body: { subject, owner },
    });
    await api.PATCH("/api/teams/{id}/tasks/{task}", {
      params: { path: { id: team, task: added.data?.task_id ?? "" } },
      body: { status, priority },
    });
  }
  const running = await ask("Is a second oven worth it this year?");

  for (const [cron, text, mode] of [
    ["every day 4:30am", "Feed the starter", "text"],
    ["every mon 8am", "Sum up last week’s sales, and say what to bake less of", "turn"],
  ] as const) {
    await api.POST("/tasks", { body: { cron, text, mode, timezone: "Europe/Lisbon" } });
  }
  await api.POST("/api/rules", { body: { text: "Give prices in euros, with VAT" } });
  for (const [path, content] of [
    ["MEMORY.md", "- The bakery has six staff, and is closed on Sundays.\n- Flour comes on Tuesdays and Fridays."],
    ["USER.md", "Likes short answers."],
    ["sales/december.csv", "day,loaves\n1,212\n2,187"],
  ] as const) {
    await api.PUT("/api/file", { params: { query: { path } }, body: content as never, bodySerializer: () => content });
  }

  return {
    home: "/chat",
    chat: "/chat/costing",
    runs: "/runs",
    ask: "/runs/new",
    discussion: `/runs/${panel}`,
    steps: `/runs/${panel}/steps`,
    timeline: `/runs/${panel}/timeline`,
    approval: `/runs/${waiting}`,
    "workflow-run": `/workflows/price-notice/runs/${waiting}`,
    running: `/runs/${running}`,
    teams: "/teams",
    catalogue: "/teams/new",
    deploy: "/teams/new/trip-plan",
    goal: `/runs/${(await api.GET("/api/runs", { params: { query: { kind: "team" } } })).data?.runs[0]?.id}`,
    "team-chat": `/teams/${team}/chat`,
    board: `/teams/${team}/board`,
    members: `/teams/${team}/members`,
    brief: `/teams/${team}/brief`,
    agent: `/teams/${team}/agents/${trip?.agents[1]?.id}`,
    graph: `/teams/${team}/graph`,
    atlas: "/teams/atlas",
    editor: "/workflows/price-notice",
    worlds: "/worlds",
    spend: "/operator/spend",
    jobs: "/jobs",
    notes: "/memory",
    rules: "/memory/rules",
    files: "/memory/files",
    settings: "/settings",
  };
}

/** Stops at each screen of the scene, and then at each of its sheets. */
export async function tour(
  page: Page,
  routes: Awaited<ReturnType<typeof setScene>>,
  stop: (name: string) => Promise<unknown>,
) {
  for (const [name, route] of Object.entries(routes)) {
    await visit(page, route);
    await stop(name);
  }
  for (const [name, opener] of [
    ["steps", "atlas-large"],
    ["deploy", "sights-scout"],
    ["board", "Find sights"],
    ["members", /Team settings|团队设置/],
    ["editor", /Add a step|添加步骤/],
    ["jobs", /New job|新建任务/],
    ["files", "december.csv"],
    ["settings", /Add a device|添加设备/],
  ] as const) {
    await visit(page, routes[name]);
    await page.getByRole("button", { name: opener }).first().click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await loaded(page);
    await stop(`${name}-sheet`);
  }
}
