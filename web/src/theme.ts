import { preference, setPreference } from "./preferences.ts";
import { signal } from "./signal.ts";

export const theme = signal(preference("theme") ?? "auto");

export function applyTheme() {
  document.documentElement.dataset.theme = theme.get();
}

theme.subscribe(() => {
  setPreference("theme", theme.get());
  applyTheme();
});
