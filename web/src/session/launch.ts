export type Launch = { proof: { code: string } | { init_data: string }; next: string };

/** The proof that an address carries, as a link from chat or from Telegram's Mini App button, and where to go next. */
export function launchOf({ hash, search }: { hash: string; search: string }): Launch | null {
  const fields = new URLSearchParams(hash.replace(/^#(\/[^?]*\?)?/, ""));
  const wanted = fields.get("next") ?? new URLSearchParams(search).get("next") ?? "";
  // Only ever a hash, so it cannot lead to another site.
  const next = `#/${wanted.replace(/^[#/]+/, "")}`;
  const code = hash.startsWith("#/sign-in?") && fields.get("code");
  const initData = fields.get("tgWebAppData");
  if (code) return { proof: { code }, next };
  return initData ? { proof: { init_data: initData }, next } : null;
}
