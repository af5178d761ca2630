import { Badge, type Tone } from "~/ui/index.ts";
import type { Run, Step } from "./run.ts";
import { statuses } from "./text.ts";

type Status = Run["status"] | Step["status"];

const tones: Partial<Record<Status, Tone>> = {
  running: "accent",
  waiting: "warning",
  paused: "warning",
  done: "success",
  failed: "danger",
};

export function RunBadge({ status }: { status: Status }) {
  return (
    <Badge tone={tones[status]} live={status === "running"}>
      {statuses[status]}
    </Badge>
  );
}
