import { answer, api, type Schema, token } from "~/api/client.ts";
import { queries } from "~/api/query.ts";
import { signal } from "~/signal.ts";
import { confirm } from "~/ui/sheet.tsx";
import { launchOf } from "./launch.ts";
import { settleInTelegram } from "./telegram.ts";
import { t } from "./text.ts";

/** How the latest attempt to sign in stands. */
export const attempt = signal<{ launching?: boolean; refusal?: string }>({});

// Nothing of one person's may be shown to the next.
token.subscribe(() => queries.clear());

/** Another person's link must not quietly make this device theirs, and with it all that is then typed here. */
async function maySwitchTo(next: string) {
  const [own, other] = await Promise.all([
    answer(api.GET("/api/me")).catch(() => null),
    answer(api.GET("/api/me", { headers: { Authorization: `Bearer ${next}` } })),
  ]);
  if (!own || own.id === other.id) return true;
  return confirm({ title: t.switchTo(other.name), body: t.switchFrom(own.name), action: t.switch });
}

export async function signIn(body: Schema["SignInProof"]) {
  try {
    const next = (await answer(api.POST("/api/sign-in", { body }))).token;
    if (!token.get() || (await maySwitchTo(next))) token.set(next);
    attempt.set({});
  } catch (error) {
    // An old link leaves the session that it began as it is.
    attempt.set(token.get() ? {} : { refusal: (error as Error).message });
  }
}

/** Signs in with the proof in the address, if there is one, and takes it out of the address and the history. */
export function signInFromAddress() {
  const launch = launchOf(location);
  if (!launch) return;
  if ("init_data" in launch.proof) {
    // The accounts in one Telegram app share its storage.
    token.set(null);
    settleInTelegram();
  }
  attempt.set({ launching: true });
  history.replaceState(null, "", `/${launch.next}`);
  void signIn(launch.proof);
}
