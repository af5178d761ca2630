/**
 * Keeps the screen current. The gateway says which areas have changed since a cursor, over a WebSocket or else by
 * long polling, and what is on screen from those areas is fetched again. So a gap of any length loses nothing.
 */

import { signal } from "~/signal.ts";
import { answer, api, isPassing, token } from "./client.ts";
import { type Got, queries, refresh } from "./query.ts";

type Update = Got<"/api/live/poll">;
type Area = Update["changed"][number];
export type Draft = Update["drafts"][number];

const paths: Record<Area, string[]> = {
  chat: ["/api/sessions", "/api/file"],
  runs: ["/api/runs", "/topics", "/api/graph", "/api/teams/{id}/messages", "/v1/chat-requests/{id}/report"],
  teams: ["/api/team", "/api/agents", "/api/graph", "/api/boo-zero"],
  workflows: ["/workflows", "/experts"],
  jobs: ["/tasks"],
  rules: ["/api/rules", "/api/team-rules"],
  worlds: ["/v1/world", "/v1/moderation", "/v1/chat-requests"],
  spend: ["/api/me", "/api/operator/spend"],
};

/** The gateway speaks at once, and then every 25 seconds at least. */
const GREETING_MS = 5000;
const SILENCE_MS = 40_000;
const LONGEST_PAUSE_MS = 15_000;
const SIGNED_OUT = 4401;

/** All the text that models are writing now. */
export const drafts = signal<Draft[]>([]);
/** Neither way reaches the gateway. */
export const lost = signal(false);

let cursor: string | undefined;
let writing: Draft[] = [];
let isCatchingUp = false;
const stale = new Set<Area>();

function receive(update: Update) {
  ({ cursor, drafts: writing } = update);
  lost.set(false);
  // A finished draft stays until its stored text has been fetched, so that it does not blink.
  const isFinished = (old: Draft) => !writing.some(({ run, agent }) => run === old.run && agent === old.agent);
  drafts.set([...drafts.get().filter(isFinished), ...writing]);
  for (const area of update.changed) stale.add(area);
  if (!isCatchingUp) void catchUp();
  // The cursor has moved past any change whose fetch failed.
  void queries.refetchQueries({
    type: "active",
    fetchStatus: "idle",
    predicate: ({ state }) => isPassing(state.error),
  });
}

async function catchUp() {
  isCatchingUp = true;
  while (stale.size) {
    const prefixes = [...stale].flatMap((area) => paths[area]);
    stale.clear();
    await refresh(...prefixes);
  }
  isCatchingUp = false;
  drafts.set(writing);
}

/** Listens until the socket ends or falls silent, and tells whether it ever worked. */
function bySocket(stop: AbortSignal) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live`);
  return new Promise<boolean>((resolve) => {
    let hasWorked = false;
    let timer = setTimeout(end, GREETING_MS);
    function end() {
      clearTimeout(timer);
      stop.removeEventListener("abort", end);
      socket.onmessage = socket.onclose = null;
      socket.close();
      resolve(hasWorked);
    }
    stop.addEventListener("abort", end);
    socket.onopen = () => socket.send(JSON.stringify({ token: token.get(), cursor }));
    socket.onmessage = ({ data }) => {
      hasWorked = true;
      clearTimeout(timer);
      timer = setTimeout(end, SILENCE_MS);
      receive(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      if (code === SIGNED_OUT) token.set(null);
      end();
    };
  });
}

/** Listens until a poll fails, and tells whether any worked. */
async function byPolling(stop: AbortSignal) {
  for (let hasWorked = false; ; hasWorked = true) {
    const signal = AbortSignal.any([stop, AbortSignal.timeout(SILENCE_MS)]);
    // With no cursor the answer comes at once, and so does the end of the warning.
    const query = { cursor: lost.get() ? undefined : cursor };
    const update = await answer(api.GET("/api/live/poll", { params: { query }, signal })).catch(() => null);
    if (!update) return hasWorked;
    receive(update);
  }
}

async function connect(stop: AbortSignal) {
  for (let failures = 0; !stop.aborted;) {
    const hasWorked = (await bySocket(stop)) || (await byPolling(stop));
    if (stop.aborted) return;
    failures = hasWorked ? 0 : failures + 1;
    lost.set(!hasWorked);
    await new Promise((resume) => setTimeout(resume, Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS)));
  }
}

/** Listens while the page is in sight. A connection that slept may be dead without knowing it, so waking makes a new one. */
export function listen() {
  let connection = new AbortController();
  function restart() {
    connection.abort();
    connection = new AbortController();
    if (!document.hidden) void connect(connection.signal);
  }
  restart();
  document.addEventListener("visibilitychange", restart);
  addEventListener("online", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    removeEventListener("online", restart);
    connection.abort();
    cursor = undefined;
    drafts.set([]);
  };
}
