import { Page } from "~/ui/index.ts";

export default function Operator() {
  return <Page title="Operator">{null}</Page>;
}
