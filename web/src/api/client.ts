import createClient from "openapi-fetch";
import { preference, setPreference } from "~/preferences.ts";
import { signal } from "~/signal.ts";
import { language, text } from "~/text.ts";
import type { components, paths } from "./schema.d.ts";

export type Schema = components["schemas"];

const t = text(
  {
    unreachable: "Caravan can’t be reached. Check your connection, or send /canvas in chat for a new link.",
    status: (status: number) => `Caravan answered with status ${status}. Try again in a moment.`,
  },
  {
    unreachable: "连不上 Caravan。请检查网络，或在聊天中发送 /canvas 获取新链接。",
    status: (status) => `Caravan 返回了状态码 ${status}，请稍后再试。`,
  },
);

/** This device's session, or null when it is signed out. */
export const token = signal(preference("token"));
token.subscribe(() => setPreference("token", token.get()));

/** A refusal in the gateway's words. The status is 0 if nothing answered. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Whether trying again may help. A refusal would only be repeated. */
export function isPassing(error: unknown) {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

/** Caravan's routes refuse in OpenAI's shape, and panels, teams and worlds in the shapes of their originals. */
async function refusal(response: Response) {
  const body = await response.json().catch(() => null);
  const message = [body?.error?.message, body?.message, body?.error, body?.detail].find(
    (each) => typeof each === "string",
  );
  return new ApiError(response.status, message ?? t.status(response.status));
}

/** Every call carries the session, and throws an `ApiError` unless it succeeds. */
export const api = createClient<paths>();

api.use({
  onRequest({ request, schemaPath }) {
    request.headers.set("Accept-Language", language);
    // Or else a spent link would be taken for the end of the session.
    const isBare = schemaPath !== "/api/sign-in" && !request.headers.has("Authorization");
    if (token.get() && isBare) request.headers.set("Authorization", `Bearer ${token.get()}`);
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${token.get()}`) token.set(null);
    throw await refusal(response);
  },
  onError: () => new ApiError(0, t.unreachable),
});

/** The body of a call's answer: `await answer(api.POST(…))`. */
export async function answer<Body>(call: Promise<{ data?: Body }>) {
  return (await call).data as Body;
}
