import type { Got } from "~/api/query.ts";

export type World = Got<"/v1/worlds/{id}">;
export type Configuration = Got<"/v1/moderation/worlds/{id}">;
export type Field = World["requiredFields"][number];
export type Value = NonNullable<World["membership"]>["profile"][string];
export type Member = Got<"/v1/worlds">["members"][number];
export type ChatRequest = Got<"/v1/chat-requests/{id}">;

export const RULES = ["interactionRules", "prohibitedRules", "ratingRules"] as const;
