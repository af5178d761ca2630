import { api } from "~/api/client.ts";
import type { Got } from "~/api/query.ts";
import type { paths } from "~/api/schema.d.ts";

export type Run = Got<"/api/runs/{id}">;
export type Step = Run["steps"][number];
export type Post = Run["posts"][number];
export type Command = paths["/api/runs/{id}/commands"]["post"]["requestBody"]["content"]["application/json"];

export function command({ id }: Run, body: Command) {
  return api.POST("/api/runs/{id}/commands", { params: { path: { id } }, body });
}

export function secondsBetween(start: string, end: string) {
  return (Date.parse(end) - Date.parse(start)) / 1000;
}

/** Each opening post, with all that answers it, directly or not. A phone has room for only one level. */
export function threads<P extends Pick<Post, "id" | "reply_to">>(posts: P[]) {
  const threadOf = new Map<number | null, { opening: P; replies: P[] }>();
  for (const post of posts) {
    const thread = threadOf.get(post.reply_to);
    thread?.replies.push(post);
    threadOf.set(post.id, thread ?? { opening: post, replies: [] });
  }
  return [...new Set(threadOf.values())];
}
