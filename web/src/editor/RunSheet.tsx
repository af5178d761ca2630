import { Play } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction } from "~/api/query.ts";
import { dollars } from "~/format.ts";
import { go, href } from "~/route.ts";
import { Button, Form, Sheet, TextArea } from "~/ui/index.ts";
import type { Check, File } from "./file.ts";
import { t } from "./text.ts";

export function RunSheet({ file, check, onClose }: { file: File; check: Check | undefined; onClose: () => void }) {
  const [question, setQuestion] = useState("");
  const start = useAction(async () => {
    if (file.isChanged) await file.save();
    const { topic_id } = await answer(api.POST("/topics", { body: { question, schedule_file: file.name } }));
    go(href("workflows", file.name, "runs", topic_id));
  });
  return (
    <Sheet title={t.runTitle(file.name)} onClose={onClose}>
      <Form onSubmit={() => start.run()}>
        <TextArea
          label={t.topic}
          hint={check?.estimate && describe(check.estimate)}
          error={check?.fault?.message}
          required
          value={question}
          onChange={setQuestion}
        />
        <div className="actions">
          <Button type="submit" kind="primary" icon={Play} busy={start.busy}>
            {file.isChanged ? t.saveAndRun : t.run}
          </Button>
        </div>
      </Form>
    </Sheet>
  );
}

function describe({ calls, dollars: cost, may_grow }: NonNullable<Check["estimate"]>) {
  return [t.estimate(calls), cost > 0 && dollars(cost), may_grow && t.mayGrow].filter(Boolean).join(" · ");
}
