import { test, visit } from "../e2e/fixture.ts";
import { setScene, tour } from "../e2e/scene.ts";

for (const look of [
  { colorScheme: "light", locale: "en-GB" },
  { colorScheme: "dark", locale: "zh-CN" },
] as const) {
  test.describe(look.colorScheme, () => {
    test.use({ ...look, deviceScaleFactor: 2 });

    test("screenshots", async ({ page, gateway, open }, { project }) => {
      const shoot = (name: string) =>
        page.screenshot({ path: `test-results/screens/${project.name}-${look.colorScheme}-${name}.png` });
      await page.goto(gateway.url);
      await shoot("sign-in");
      await open("/");
      for (const screen of ["runs", "teams", "jobs", "memory"]) {
        await visit(page, `/${screen}`);
        await shoot(`empty-${screen}`);
      }
      const routes = await setScene(gateway);
      await page.reload();
      await tour(page, routes, shoot);
    });
  });
}
