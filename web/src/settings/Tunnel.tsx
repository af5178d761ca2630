import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { common, confirm, Switch } from "~/ui/index.ts";
import { t } from "./text.ts";

/** The operator's switch for reaching the canvas from anywhere. */
export function Tunnel() {
  const { is_wanted, url, summary } = useGet("/api/tunnel");
  const turn = useAction(async (isOn: boolean) => {
    if (isOn) return api.POST("/api/tunnel");
    const isInUse = url && new URL(url).origin === location.origin;
    if (isInUse && !(await confirm({ title: t.closeTunnel, body: t.closeTunnelHelp, action: common.close }))) return;
    return api.DELETE("/api/tunnel");
  });
  return (
    <div className="card">
      <Switch
        label={t.tunnel}
        hint={turn.busy && !is_wanted ? t.opening : summary}
        checked={is_wanted}
        onChange={turn.run}
      />
    </div>
  );
}
