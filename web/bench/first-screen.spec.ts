import { test } from "../e2e/fixture.ts";

const RUNS = 7;

/** Two presets of Chrome's DevTools, and what Lighthouse simulates. Each request pays the latency. */
const networks = {
  "fast 4G": { latency: 165, downloadThroughput: 1_012_500, uploadThroughput: 168_750 },
  "slow 4G": { latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 },
  "1.6 Mbit/s, 150 ms": { latency: 150, downloadThroughput: 200_000, uploadThroughput: 93_750 },
};

for (const [name, network] of Object.entries(networks)) {
  test(`from a sign-in link to a usable first screen, on ${name} @phone`, async ({ browser, gateway }) => {
    const samples = [];
    for (let run = 0; run < RUNS; run++) {
      // A context of its own, so nothing is cached.
      const page = await browser.newPage();
      const devTools = await page.context().newCDPSession(page);
      await devTools.send("Network.enable");
      await devTools.send("Network.emulateNetworkConditions", { offline: false, ...network });
      await page.goto(await gateway.link(), { waitUntil: "commit" });
      const usable = await page.waitForFunction(() => document.querySelector("textarea") && performance.now());
      const bytes = await page.evaluate(() =>
        performance
          .getEntries()
          .reduce((sum, entry) => sum + (entry instanceof PerformanceResourceTiming ? entry.transferSize : 0), 0),
      );
      samples.push({ ms: Math.round(Number(await usable.jsonValue())), bytes });
      await page.close();
    }
    samples.sort((a, b) => a.ms - b.ms);
    console.log(name, { median: samples[RUNS >> 1], slowest: samples.at(-1) });
  });
}
