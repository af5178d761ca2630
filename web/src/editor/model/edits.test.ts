import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import {
  addMember,
  addStep,
  applyEdit,
  type Edit,
  removeStep,
  renameStep,
  setHeaders,
  setPositions,
  setSetting,
  setTurn,
  withDescription,
} from "./edits.ts";
import { record, redo, startHistory, undo } from "./history.ts";
import { END } from "./plan.ts";
import { addRoute, changeRoute, type Route, removeRoute, routeKey } from "./routes.ts";
import { readWorkflow, type Workflow } from "./workflow.ts";

fc.configureGlobal({ seed: 1, numRuns: 100 });
vi.setConfig({ testTimeout: 60_000 });

const LINEAR = `# first
repeat: true # second
owner: kept
plan:
  # third
  - expert: "creative#temp#1" # fourth
    colour: kept
  - parallel:
      - "data#temp#1" # fifth
      - {expert: "lawyer#temp#1"}
  - manual: {content: 3.10}
`;
const DAG = `# first
owner: kept
plan:
  - {id: a, Expert: "creative#temp#1", colour: kept} # second
  - id: b
    parallel: ["data#temp#1"]
    # third
    depends_on: a # fourth
  - id: "007"
    approve: Go on?
    depends_on:
      - a # fifth
      - b
`;
const GRAPH = `# first
version:2
owner: kept
plan:
  - {id: a, expert: "creative#temp#1", colour: kept}
  - {id: b, expert: "data#temp#1"}
  - {id: c, all_experts: true}
edges:
  - [a, b] # second
conditional_edges:
  # third
  - {source: b, condition: always, then: c, else: a} # fourth
selector_edges:
  - source: a
    choices:
      1: c # fifth
      2: __end__
`;

function read(text: string): Workflow {
  const workflow = readWorkflow(text);
  if (!workflow) throw new Error(`not a workflow:\n${text}`);
  return workflow;
}

const keys = (routes: Route[]) => [...new Set(routes.map(routeKey))].sort();
const pick = <T>(list: T[], number: number) => list[number % list.length] as T;

const anyText = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.string({ unit: fc.constantFrom(..."\n\t :#-\"'\\[]{},&*!|>~你a1") }),
  fc.constantFrom("null", "~", "true", "007", "```\nx\n```", "a\nversion:1"),
);

/** An edit, and the routes that there should be after it. */
type Move = (workflow: Workflow) => [Edit, Route[]];

const anyRoute = fc
  .tuple(fc.nat(), fc.nat(), fc.nat(2), anyText)
  .map(([from, to, kind, condition]) => ({ steps, routes }: Workflow): Route => {
    const ends = { from: pick(steps, from).id, to: pick(steps, to).id };
    if (kind === 0) return { ...ends, kind: "always" };
    if (kind === 1) return { ...ends, kind: "if", condition, otherwise: END };
    const numbers = routes.map((route) => (route.kind === "choice" ? route.number : 0));
    return { ...ends, kind: "choice", number: Math.max(0, ...numbers) + 1 };
  });

const without = (routes: Route[], old: Route) => routes.filter((route) => routeKey(route) !== routeKey(old));

const anyMove: fc.Arbitrary<Move> = fc.oneof(
  anyRoute.map(
    (make): Move =>
      (before) => [(root) => addRoute(root, make(before)), [...before.routes, make(before)]],
  ),
  fc.tuple(fc.nat(), fc.option(anyRoute)).map(
    ([number, make]): Move =>
      (before) => {
        const [old, route] = [pick(before.routes, number), make?.(before)];
        if (!old) return [() => {}, []];
        if (!route) return [(root) => removeRoute(root, old), without(before.routes, old)];
        const changed = { ...route, from: old.from, ...(old.kind === "choice" && { number: old.number }) };
        return [(root) => changeRoute(root, old, changed), [...without(before.routes, old), changed]];
      },
  ),
  fc.nat().map(
    (number): Move =>
      ({ steps, routes }) => {
        const [from, to] = [pick(steps, number).id, `new${steps.length}`];
        const edit: Edit = (root) => {
          addStep(root, "added", { approve: "Yes?" }, from);
          renameStep(root, steps.length, to);
        };
        return [edit, [...routes, { kind: "always", from, to }]];
      },
  ),
  fc.nat().map(
    (number): Move =>
      ({ steps, routes }) => {
        const { id } = pick(steps, number);
        const renamed = (name: string) => (name === id ? `${id}: #x` : name);
        const expected = routes.map((route) => ({
          ...route,
          from: renamed(route.from),
          to: renamed(route.to),
          ...(route.kind === "if" && { otherwise: renamed(route.otherwise) }),
        }));
        return [(root) => renameStep(root, number % steps.length, renamed(id)), expected];
      },
  ),
  fc.tuple(fc.nat(), anyText).map(
    ([number, text]): Move =>
      ({ steps, routes }) => {
        const edit: Edit = (root) => {
          setTurn(root, { step: number % steps.length, member: 0 }, "instruction", text);
          setPositions(root, number % 2 ? [] : steps.map((_, place) => ({ x: place, y: -place })));
        };
        return [edit, routes];
      },
  ),
);

const anyFile = fc.constantFrom(LINEAR, DAG, GRAPH);
const anyMoves = fc.array(anyMove, { maxLength: 8 });

describe("any run of edits", () => {
  test("changes only the routes that it is about, and keeps every comment and unknown key", () => {
    fc.assert(
      fc.property(anyFile, anyMoves, (file, moves) => {
        let text: string = file;
        for (const move of moves) {
          const [edit, routes] = move(read(text));
          text = applyEdit(text, edit);
          expect(keys(read(text).routes)).toEqual(keys(routes));
        }
        const { description, repeats } = read(file);
        expect(read(text)).toMatchObject({ description, repeats });
        for (const kept of ["# second", "# third", "# fourth", "# fifth", "owner: kept", "colour: kept"]) {
          expect(text).toContain(kept);
        }
      }),
    );
  });

  test("is undone to the very text that it began with, and redone", () => {
    fc.assert(
      fc.property(anyFile, anyMoves, (file, moves) => {
        const edited = moves.reduce(
          (history, move) => record(history, applyEdit(history.text, move(read(history.text))[0])),
          startHistory(file),
        );
        const undone = moves.reduce(undo, edited);
        expect(undone.text).toBe(file);
        expect(moves.reduce(redo, undone).text).toBe(edited.text);
      }),
    );
  });
});

test("any text that is typed into a field reads back the same", () => {
  fc.assert(
    fc.property(anyFile, anyText, (file, text) => {
      const edited = applyEdit(file, (root) => {
        setTurn(root, { step: 0 }, "instruction", text);
        setHeaders(root, { step: 0 }, [["X-Label", text]]);
      });
      expect(read(edited).steps[0]).toMatchObject({ turn: { instruction: text, headers: [["X-Label", text]] } });
    }),
  );
});

test("a step that is removed is named nowhere, and the others stay", () => {
  fc.assert(
    fc.property(fc.constantFrom(DAG, GRAPH), fc.nat(2), (file, place) => {
      const { steps } = read(file);
      const after = read(applyEdit(file, (root) => removeStep(root, place)));
      expect(after.steps).toEqual(steps.toSpliced(place, 1));
      const named = after.routes.flatMap((route) => [route.from, route.to, route.kind === "if" && route.otherwise]);
      expect(named).not.toContain(steps[place]?.id);
    }),
  );
});

test("typing into one field is one step to undo", () => {
  const typed = ["a", "ab", "abc"].reduce((history, text) => record(history, text, "name"), startHistory(""));
  expect(undo(record(typed, "abc!", "other")).text).toBe("abc");
  expect(undo(typed).text).toBe("");
});

test("a plan in order stays one when a step is added at its end", () => {
  const text = applyEdit(LINEAR, (root) => addStep(root, "check", { approve: "Yes?" }));
  expect(text).toBe(`${LINEAR}  - approve: "Yes?"\n`);
});

test("a plan of dependencies becomes version 2 in order to repeat", () => {
  const after = read(applyEdit(DAG, (root) => setSetting(root, "repeat", true)));
  expect(after).toMatchObject({ shape: "graph", repeats: true, routes: read(DAG).routes });
});

test("an expert who gets company becomes a group's first member", () => {
  const [step] = read(applyEdit(DAG, (root) => addMember(root, 0, { expert: "data#temp#2" }))).steps;
  expect(step).toMatchObject({ id: "a", members: [{ expert: "creative#temp#1" }, { expert: "data#temp#2" }] });
});

test("changing a step leaves those that borrowed from it as they were", () => {
  const file = 'plan:\n  - &base {expert: "data#temp#1", model: small}\n  - {<<: *base, retries: 2}\n  - *base\n';
  const after = read(applyEdit(file, (root) => setTurn(root, { step: 0 }, "model", "large")));
  expect(after.steps.map((step) => step.kind === "expert" && step.turn.model)).toEqual(["large", "small", "small"]);
});

test.each(["plan: [", "- a", "plan: &a [*a]", "plan: *missing"])("%s has no graph, and no edit changes it", (text) => {
  expect(readWorkflow(text)).toBeUndefined();
  expect(applyEdit(text, (root) => setSetting(root, "repeat", true))).toBe(text);
});

test("a description replaces the first comment", () => {
  expect(withDescription(DAG, "$1 off")).toBe(DAG.replace("first", () => "$1 off"));
  expect(read(withDescription("plan: []", "New")).description).toBe("New");
  expect(read(withDescription("```yaml\nplan: []\n```\n", "Unfenced")).description).toBe("Unfenced");
});
