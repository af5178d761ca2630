import { type Got, useGet } from "~/api/query.ts";

type Graph = Got<"/api/graph">;
export type Member = Graph["agents"][number];
export type Team = Graph["teams"][number] & { members: Member[] };
export type Task = Got<"/api/teams/{id}/tasks">[number];

export function useTeams() {
  return useGet("/api/teams", { query: { includeArchived: true } }).teams;
}

export function useTeam(id: string): Team {
  const { teams, agents } = useGet("/api/graph", { query: { team: id } });
  // The route refuses a team that is not there.
  return { ...(teams[0] as Graph["teams"][number]), members: agents };
}

/** Tasks and messages name a member, who may have left since. */
export function looksOf({ members }: Team, name: string) {
  const member = members.find((member) => member.name === name);
  return { emoji: member?.emoji, tint: member?.tint };
}
