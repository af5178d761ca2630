import "./ui/ui.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/query.ts";
import { Shell } from "./shell/Shell.tsx";
import { language } from "./text.ts";
import { Confirmation } from "./ui/sheet.tsx";
import { Toasts } from "./ui/toast.tsx";

document.documentElement.lang = language;

createRoot(document.getElementById("app") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Shell />
    <Confirmation />
    <Toasts />
  </QueryClientProvider>,
);
