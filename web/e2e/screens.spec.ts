import { expect, expectAccessible, test, visit } from "./fixture.ts";
import { setScene, tour } from "./scene.ts";

test("axe finds no serious fault on any screen: light on the phone, and dark on the desktop", async ({
  page,
  gateway,
  open,
  isMobile,
}) => {
  test.slow();
  await page.emulateMedia({ colorScheme: isMobile ? "light" : "dark" });
  const routes = await setScene(gateway);
  await open();
  await tour(page, routes, async (name) => {
    await expect(page.getByText("This didn’t load"), name).toHaveCount(0);
    await expectAccessible(page);
  });
});

test("the first screen takes under 150 KB, all from its own host @phone", async ({ page, gateway, open }) => {
  await open();
  await expect(page.getByRole("textbox")).toBeEditable();
  const fetched = await page.evaluate(() =>
    performance
      .getEntries()
      .flatMap((entry) =>
        entry instanceof PerformanceResourceTiming ? { url: entry.name, bytes: entry.transferSize } : [],
      ),
  );
  expect(fetched.filter(({ url }) => !url.startsWith(gateway.url))).toEqual([]);
  const total = fetched.reduce((sum, { bytes }) => sum + bytes, 0);
  expect(total).toBeGreaterThan(50_000);
  expect(total).toBeLessThan(150_000);
});

test("script in a post, a name or a file stays text, and no picture is fetched @desktop", async ({
  page,
  gateway,
  open,
}) => {
  const { api, model, url } = gateway;
  const tag = "<img src=x onerror=alert(1)>";
  const script = `${tag} <script>alert(1)</script> [link](javascript:alert(1)) ![](${url}/pixel.png)`;
  model.reply = () => script;
  await api.POST("/api/sessions/{id}/messages", { params: { path: { id: "a" } }, body: { text: tag } });
  const schedule_yaml = JSON.stringify({ discussion: false, plan: [{ manual: { author: tag, content: script } }] });
  const topic = await api.POST("/topics", { body: { question: tag, schedule_yaml } });
  const team = await api.POST("/api/templates/{name}/deploy", {
    params: { path: { name: "trip-plan" } },
    body: { name: tag },
  });
  const files = {
    [`${tag}.md`]: script,
    "page.html": script,
    "drawing.svg": `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`,
  };
  for (const [name, content] of Object.entries(files)) {
    await api.PUT("/api/file", {
      params: { query: { path: `uploads/${name}` } },
      body: content as never,
      bodySerializer: () => content,
    });
  }

  const staysText = async (within = page.getByRole("main"), words = "<script>alert(1)</script>") => {
    await expect(within).toContainText(words);
    await expect(within.locator("img, script, iframe, [href^=javascript]")).toHaveCount(0);
  };
  await open("/chat/a");
  await staysText();
  await visit(page, `/runs/${topic.data?.topic_id}`);
  await staysText();
  await visit(page, `/teams/${team.data?.team.id}`);
  await staysText(undefined, tag);
  await visit(page, "/memory/files");
  for (const name of Object.keys(files)) {
    await page.getByRole("button", { name }).click();
    await staysText(page.getByRole("dialog"));
    await page.keyboard.press("Escape");
  }
});

test("the language and the theme are chosen, and kept @desktop", async ({ page, open }) => {
  await open("/settings");
  await page.getByRole("radio", { name: "Dark" }).check();
  await page.getByRole("radio", { name: "中文" }).click();
  await expect(page.getByRole("heading", { name: "设置" })).toBeVisible();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 19, 17)");
});

test("a screen that cannot load says why, and can be tried again @desktop", async ({ page, open }) => {
  await open();
  await visit(page, "/runs/404");
  await expect(page.getByRole("main")).toContainText("That run is not here");
  await page.route("**/tasks", (route) => route.fulfill({ status: 429, json: { detail: "Too many at once." } }));
  await visit(page, "/jobs");
  await expect(page.getByText("Too many at once.")).toBeVisible();
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByText("Nothing is scheduled")).toBeVisible();
});
