import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "../e2e/fixture.ts";

const STEPS = 200;
const ABREAST = 10;
const FRAMES = 300;
/** A mouse reports at about 125 Hz. */
const BETWEEN_MOVES_MS = 8;

/** Rows of steps, each of which waits for two of the row above. */
const plan = Array.from({ length: STEPS }, (_, step) => {
  const above = step < ABREAST ? [] : [`s${step - ABREAST}`, `s${(step - ABREAST) ^ 1}`];
  return `  - {id: s${step}, expert: "data#temp#${step}", instruction: Check part ${step}., depends_on: [${above}]}`;
});

/** In the page: the times between the next frames in which the graph has moved. */
function recordFrames(viewport: HTMLElement, count: number) {
  const times: number[] = [];
  let last = viewport.style.transform;
  return new Promise<number[]>((resolve) => {
    requestAnimationFrame(function next(now) {
      if (viewport.style.transform !== last) times.push(now);
      last = viewport.style.transform;
      if (times.length <= count) requestAnimationFrame(next);
      else resolve(times.slice(1).map((time, frame) => time - (times[frame] ?? 0)));
    });
  });
}

test(`panning a graph of ${STEPS} steps`, async ({ page, gateway, open }, { project }) => {
  await gateway.api.POST("/workflows", { body: { name: "large", schedule_yaml: `plan:\n${plan.join("\n")}` } });
  await open("/workflows/large");
  await expect(page.locator(".box")).toHaveCount(STEPS);
  const devTools = await page.context().newCDPSession(page);
  // The thread's own processor time, which other work on the machine does not lengthen.
  await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async () =>
    (await devTools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0;

  for (const view of ["as opened", "all in sight"]) {
    if (view === "all in sight") await page.getByRole("button", { name: "Show everything" }).click();
    const { x, y } = (await page.getByRole("application").boundingBox()) ?? { x: 0, y: 0 };
    await page.mouse.move(x + 150, y + 4);
    await page.mouse.down();
    const busyBefore = await busySeconds();
    const recording = page.locator(".react-flow__viewport").evaluate(recordFrames, FRAMES);
    let frames: number[] | undefined;
    // Round a circle. Like a hand, it does not wait for the page to answer.
    for (let angle = 0; !frames; angle += 0.04) {
      const at = { x: x + 150 + 120 * Math.sin(angle), y: y + 124 - 120 * Math.cos(angle) };
      void devTools.send("Input.dispatchMouseEvent", { type: "mouseMoved", button: "left", buttons: 1, ...at });
      frames = await Promise.race([recording, sleep(BETWEEN_MOVES_MS, undefined)]);
    }
    const work = (1000 * ((await busySeconds()) - busyBefore)) / FRAMES;
    await page.mouse.up();

    const sorted = frames.toSorted((a, b) => a - b);
    const ms = (rank: number) => sorted[Math.floor(rank * (FRAMES - 1))]?.toFixed(1);
    const fps = Math.round((1000 * FRAMES) / frames.reduce((sum, each) => sum + each));
    console.log(
      `${project.name}, ${view}: ${fps} fps; median ${ms(0.5)} ms, p95 ${ms(0.95)} ms; ${work.toFixed(1)} ms of work a frame`,
    );
  }
});
