import { Plus, ScrollText, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Button, common, Empty, Form, IconButton, Input, List, Row } from "~/ui/index.ts";
import { t } from "./text.ts";

export function Rules() {
  const rules = useGet("/api/rules");
  const [text, setText] = useState("");
  const add = useAction(async () => {
    await api.POST("/api/rules", { body: { text } });
    setText("");
  });
  const remove = useAction((id: string) => api.DELETE("/api/rules/{id}", { params: { path: { id } } }));
  return (
    <>
      <Form className="inline" onSubmit={() => add.run()}>
        <Input label={t.newRule} required value={text} onChange={setText} />
        <Button kind="primary" type="submit" icon={Plus} busy={add.busy}>
          {common.add}
        </Button>
      </Form>
      {rules.length ? (
        <List>
          {rules.map(({ id, text }) => (
            <Row
              key={id}
              title={text}
              trail={<IconButton label={t.removeRule(text)} icon={Trash2} onClick={() => remove.run(id)} />}
            />
          ))}
        </List>
      ) : (
        <Empty icon={ScrollText} title={t.noRules}>
          {t.noRulesHelp}
        </Empty>
      )}
    </>
  );
}
