/** A file keeps its meaning on its way through the graph. The gateway's own reading of it is the judge. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addStep, applyEdit, type Draft, setPositions, setSetting } from "../src/editor/model/edits.ts";
import { addRoute, widen } from "../src/editor/model/routes.ts";
import { readWorkflow, type Step, type Turn, type Workflow } from "../src/editor/model/workflow.ts";
import { expect, test } from "./fixture.ts";

const folder = process.env.WORKFLOWS ?? join(import.meta.dirname, "workflows");

const filled = (fields: Record<string, string>) =>
  Object.fromEntries(Object.entries(fields).filter(([, text]) => text));
const turnDraft = ({ headers, ...fields }: Turn): Draft => ({
  ...filled(fields),
  ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
});

function stepDraft(step: Step): Draft {
  switch (step.kind) {
    case "expert":
      return turnDraft(step.turn);
    case "parallel":
      return { ...turnDraft(step.turn), parallel: step.members.map(turnDraft) };
    case "all_experts":
      return { ...turnDraft(step.turn), all_experts: true };
    case "manual":
      return { manual: filled({ content: step.content, author: step.author, reply_to: step.reply_to }) };
    case "approve":
      return { approve: step.question };
    case "unknown":
      throw new Error(`${step.id} was not understood`);
  }
}

/** A new file, from nothing but what the graph shows. */
function redraw({ shape, steps, routes, isDiscussion, repeats, maxRepeat }: Workflow) {
  return applyEdit(shape === "graph" ? "version: 2" : "", (root) => {
    setSetting(root, "discussion", isDiscussion);
    setSetting(root, "repeat", repeats);
    setSetting(root, "max_repeat", maxRepeat);
    for (const step of steps)
      addStep(root, step.id, { ...(shape !== "linear" && { id: step.id }), ...stepDraft(step) });
    for (const route of routes) addRoute(root, route);
  });
}

for (const file of readdirSync(folder).filter((name) => name.endsWith(".yaml"))) {
  test(`${file} keeps its meaning when it is moved, redrawn or made version 2 @desktop`, async ({ gateway }) => {
    async function meaning(yaml_source: string, { ignoring = [] as string[] } = {}) {
      const { data } = await gateway.api.POST("/layouts/from-yaml", { body: { yaml_source } });
      const json = JSON.stringify(data?.data, (key, value) => (ignoring.includes(key) ? undefined : value), 1);
      // `#new` is a random id each time.
      return json.replace(/\b[0-9a-f]{8}\b/g, "new");
    }
    const text = readFileSync(join(folder, file), "utf8");
    const workflow = readWorkflow(text) as Workflow;
    const moved = applyEdit(text, (root) => setPositions(root, { 0: { x: 5, y: -5 } }));
    for (const copy of [moved, redraw(workflow)]) expect(await meaning(copy)).toBe(await meaning(text));
    expect(readWorkflow(redraw(workflow))?.steps).toEqual(workflow.steps);

    // A step gains an id, and a group is named after its own.
    const unnamed = { ignoring: ["step_id", "name"] };
    const widened = applyEdit(text, (root) => widen(root, "graph"));
    expect(readWorkflow(widened)?.shape).toBe("graph");
    expect(await meaning(widened, unnamed)).toBe(await meaning(text, unnamed));
  });
}
