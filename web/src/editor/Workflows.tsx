import { lazy } from "react";
import { useRoute } from "~/route.ts";
import { WorkflowList } from "./WorkflowList.tsx";

const Editor = lazy(() => import("./Editor.tsx"));
const RunView = lazy(() => import("./RunView.tsx"));

export default function Workflows() {
  const [, name, , topic] = useRoute();
  if (!name) return <WorkflowList />;
  return topic ? <RunView key={topic} name={name} topic={topic} /> : <Editor name={name} />;
}
