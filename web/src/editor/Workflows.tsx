import { Page } from "~/ui/index.ts";

export default function Workflows() {
  return <Page title="Workflows">{null}</Page>;
}
