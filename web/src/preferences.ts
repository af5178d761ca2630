/** What this device remembers. Storage can be refused, as in Telegram's web client, where the app is in a frame. */

type Name = "language" | "theme" | "token";

export function preference(name: Name): string | null {
  try {
    return localStorage.getItem(`caravan.${name}`);
  } catch {
    return null;
  }
}

export function setPreference(name: Name, value: string | null) {
  try {
    if (value === null) localStorage.removeItem(`caravan.${name}`);
    else localStorage.setItem(`caravan.${name}`, value);
  } catch {
    // It then lasts only as long as the page.
  }
}
