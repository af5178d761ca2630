import "./editor.css";
import { Check, Play, Plus, Redo2, Settings2, Undo2 } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useAction } from "~/api/query.ts";
import type { Selection } from "~/graph/Flow.tsx";
import { href } from "~/route.ts";
import { Button, common, IconButton, Page, Segments } from "~/ui/index.ts";
import { AddStep } from "./AddStep.tsx";
import { useCheck, useFile } from "./file.ts";
import { GraphView } from "./GraphView.tsx";
import { addStep } from "./model/edits.ts";
import { RunSheet } from "./RunSheet.tsx";
import { Settings } from "./Settings.tsx";
import { t } from "./text.ts";
import { YamlView } from "./YamlView.tsx";

type Opened = { sheet: "settings" | "run" } | { sheet: "add"; after?: string };

export default function Editor({ name }: { name: string }) {
  const file = useFile(name);
  const { workflow } = file;
  const check = useCheck(file.text);
  const [view, setView] = useState<"graph" | "yaml">("graph");
  const [selection, setSelection] = useState<Selection>();
  const [opened, setOpened] = useState<Opened>();
  const save = useAction(file.save, common.saved);
  const close = () => setOpened(undefined);
  const isBlank = workflow?.steps.length === 0;
  useShortcuts({ s: () => save.run(), z: file.undo, Z: file.redo, y: file.redo });

  const actions = (
    <>
      <IconButton
        label={t.settings}
        icon={Settings2}
        disabled={!workflow}
        onClick={() => setOpened({ sheet: "settings" })}
      />
      <Segments label={t.view} options={{ graph: t.graph, yaml: t.yaml }} value={view} onChange={setView} />
    </>
  );
  const subtitle = file.isChanged ? t.unsaved : workflow && t.steps(workflow.steps.length);
  return (
    <Page title={name} subtitle={subtitle} back={href("workflows")} actions={actions} fill>
      {view === "yaml" ? (
        <YamlView file={file} fault={check?.fault} />
      ) : (
        <GraphView
          {...{ file, selection }}
          fault={check?.fault}
          onSelect={setSelection}
          onAdd={(after) => setOpened({ sheet: "add", after })}
          onYaml={() => setView("yaml")}
        />
      )}
      <div className="toolbar">
        <IconButton label={t.undo} icon={Undo2} disabled={!file.undo} onClick={file.undo} />
        <IconButton label={t.redo} icon={Redo2} disabled={!file.redo} onClick={file.redo} />
        <Button
          icon={Plus}
          className="adding"
          aria-label={t.addStep}
          disabled={!workflow}
          onClick={() => setOpened({ sheet: "add" })}
        >
          <span>{t.addStep}</span>
        </Button>
        <Button icon={Check} busy={save.busy} disabled={!file.isChanged} onClick={() => save.run()}>
          {common.save}
        </Button>
        <Button kind="primary" icon={Play} disabled={isBlank} onClick={() => setOpened({ sheet: "run" })}>
          {t.run}
        </Button>
      </div>
      {opened?.sheet === "run" && <RunSheet file={file} check={check} onClose={close} />}
      {opened?.sheet === "settings" && workflow && <Settings file={file} workflow={workflow} onClose={close} />}
      {opened?.sheet === "add" && workflow && (
        <AddStep
          workflow={workflow}
          onClose={close}
          onPick={(id, draft) => {
            file.change((root) => addStep(root, id, draft, opened.after));
            setSelection({ id: String(workflow.steps.length) });
          }}
        />
      )}
    </Page>
  );
}

/** By the key that is pressed with Ctrl or ⌘, in capitals with Shift. A dialog's fields keep their own undo. */
function useShortcuts(actions: Record<string, (() => void) | undefined>) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.shiftKey ? event.key.toUpperCase() : event.key];
    if (!action || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
