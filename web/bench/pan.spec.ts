import { expect, test } from "../e2e/fixture.ts";

const STEPS = 200;
const ABREAST = 10;
const FRAMES = 300;

/** Rows of steps, each of which waits for two of the row above. */
const plan = Array.from({ length: STEPS }, (_, step) => {
  const above = step < ABREAST ? [] : [`s${step - ABREAST}`, `s${(step - ABREAST) ^ 1}`];
  return `  - {id: s${step}, expert: "data#temp#${step}", instruction: Check part ${step}., depends_on: [${above}]}`;
});

/** In the page: the time between each of the next frames and the one before it. */
function recordFrames(count: number) {
  const times: number[] = [];
  return new Promise<number[]>((resolve) => {
    requestAnimationFrame(function next(now) {
      if (times.push(now) <= count) requestAnimationFrame(next);
      else resolve(times.slice(1).map((time, frame) => time - (times[frame] ?? 0)));
    });
  });
}

test(`panning a graph of ${STEPS} steps`, async ({ page, gateway, open }, { project }) => {
  await gateway.api.POST("/workflows", { body: { name: "large", schedule_yaml: `plan:\n${plan.join("\n")}` } });
  await open("/workflows/large");
  await expect(page.locator(".box")).toHaveCount(STEPS);
  const graph = page.getByRole("application");
  const shift = () => page.locator(".react-flow__viewport").getAttribute("style");

  for (const view of ["as opened", "all in sight"]) {
    if (view === "all in sight") await page.getByRole("button", { name: "Show everything" }).click();
    const { x, y } = (await graph.boundingBox()) ?? { x: 0, y: 0 };
    await page.mouse.move(x + 150, y + 8);
    await page.mouse.down();
    const before = await shift();
    let frames: number[] | undefined;
    void page.evaluate(recordFrames, FRAMES).then((recorded) => {
      frames = recorded;
    });
    let moves = 0;
    for (; !frames; moves++)
      await page.mouse.move(x + 150 + 120 * Math.sin(moves / 20), y + 128 - 120 * Math.cos(moves / 20));
    expect(await shift()).not.toBe(before);
    await page.mouse.up();

    const sorted = frames.toSorted((a, b) => a - b);
    const ms = (rank: number) => Number(sorted[Math.floor(rank * (FRAMES - 1))]?.toFixed(1));
    const fps = Math.round((1000 * FRAMES) / frames.reduce((sum, each) => sum + each));
    console.log(project.name, view, JSON.stringify({ moves, fps, median: ms(0.5), p95: ms(0.95), worst: ms(1) }));
  }
});
