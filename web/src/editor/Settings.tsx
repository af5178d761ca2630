import { Trash2 } from "lucide-react";
import { api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { go, href } from "~/route.ts";
import { Button, common, confirm, Input, Sheet, Switch } from "~/ui/index.ts";
import type { File } from "./file.ts";
import { unsaved } from "./library.ts";
import { setSetting, withDescription } from "./model/edits.ts";
import type { Workflow } from "./model/workflow.ts";
import { t } from "./text.ts";

export function Settings({ file, workflow, onClose }: { file: File; workflow: Workflow; onClose: () => void }) {
  const { name } = file;
  const set = (key: Parameters<typeof setSetting>[1]) => (value: boolean | string) =>
    file.change((root) => setSetting(root, key, value), key);
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteQuestion(name), body: t.deleteBody, action: common.delete }))) return;
    if (file.exists) await api.DELETE("/workflows/{name}", { params: { path: { name } } });
    unsaved.delete(name);
    go(href("workflows"), { replace: true });
  });
  return (
    <Sheet title={t.settings} onClose={onClose}>
      <Input
        label={t.description}
        value={workflow.description}
        onChange={(description) => file.write(withDescription(file.text, description), "description")}
      />
      <Switch
        label={t.discussion}
        hint={t.discussionHint}
        checked={workflow.isDiscussion}
        onChange={set("discussion")}
      />
      <Switch label={t.repeat} hint={t.repeatHint} checked={workflow.repeats} onChange={set("repeat")} />
      {workflow.repeats && (
        <Input
          label={t.maxRepeat}
          inputMode="numeric"
          placeholder="5"
          value={workflow.maxRepeat}
          onChange={set("max_repeat")}
        />
      )}
      <div className="actions">
        <Button kind="danger" icon={Trash2} onClick={() => remove.run()}>
          {common.delete}
        </Button>
        <Button onClick={onClose}>{t.done}</Button>
      </div>
    </Sheet>
  );
}
