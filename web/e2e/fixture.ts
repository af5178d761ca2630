import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Gateway } from "./support/gateway.ts";

export { gate } from "./support/model.ts";
export { expect };

type Fixtures = {
  /** More variables for the gateway: `test.use({ env })`. */
  env: Record<string, string>;
  gateway: Gateway;
  /** Signs the operator in, at a route such as `/teams`. */
  open: (route?: string) => Promise<void>;
  /** A tap on the phone, and a click on the desktop. */
  press: (target: Locator) => Promise<void>;
};

/** Each test has a gateway of its own. It fails if the page throws or breaks the CSP, or a stand-in refuses a call. */
export const test = base.extend<Fixtures>({
  env: [{}, { option: true }],

  gateway: async ({ env, context }, use, info) => {
    const gateway = new Gateway();
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    try {
      await gateway.start(env);
      await use(gateway);
    } finally {
      await gateway.stop();
    }
    if (info.status !== "passed") await info.attach("gateway.log", { body: gateway.log });
    expect([...faults, ...gateway.model.faults, ...gateway.telegram.faults]).toEqual([]);
  },

  open: ({ page, gateway }, use) =>
    use(async (route) => {
      await page.goto(await gateway.link(route));
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    }),

  press: ({ hasTouch }, use) => use((target) => (hasTouch ? target.tap() : target.click())),
});

/** Once the screen has loaded: axe finds no serious fault on it, and nothing makes the page scroll sideways. */
export async function expectAccessible(page: Page) {
  await loaded(page);
  // Its default mode opens a second page for each check, which only pages with frames need.
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    page.url(),
  ).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBe(page.viewportSize()?.width);
}

/** Goes to a route of the open app, and waits until all of it has loaded. */
export async function visit(page: Page, route: string) {
  await page.evaluate((route) => {
    location.hash = route;
    // React answers a change of route at once, so the old screen is gone after it.
    return new Promise((resolve) => {
      addEventListener("hashchange", () => setTimeout(resolve), { once: true });
    });
  }, route);
  await loaded(page);
}

export async function loaded(page: Page) {
  await page.waitForFunction(() => document.querySelector("h1, main h2") && !document.querySelector(".loading"));
}
