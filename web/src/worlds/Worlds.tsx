import { Page } from "~/ui/index.ts";

export default function Worlds() {
  return <Page title="Worlds">{null}</Page>;
}
