import "./ui/ui.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { token } from "./api/client.ts";
import { queries } from "./api/query.ts";
import { SignIn } from "./session/SignIn.tsx";
import { attempt, signInFromAddress } from "./session/session.ts";
import { Shell } from "./shell/Shell.tsx";
import { useSignal } from "./signal.ts";
import { language } from "./text.ts";
import { applyTheme } from "./theme.ts";
import { Confirmation } from "./ui/sheet.tsx";
import { Boundary, Loading } from "./ui/state.tsx";
import { Toasts } from "./ui/toast.tsx";

function App() {
  const session = useSignal(token);
  const { launching, refusal } = useSignal(attempt);
  if (launching) return <Loading />;
  return session ? <Shell key={session} /> : <SignIn refusal={refusal} />;
}

document.documentElement.lang = language;
applyTheme();
signInFromAddress();
// A link that is opened in a tab which already has the app loads nothing.
addEventListener("hashchange", signInFromAddress);

createRoot(document.getElementById("app") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Boundary>
      <App />
    </Boundary>
    <Confirmation />
    <Toasts />
  </QueryClientProvider>,
);
