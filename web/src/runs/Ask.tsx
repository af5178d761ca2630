import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { dollars } from "~/format.ts";
import { go, href } from "~/route.ts";
import { Button, Form, Select, TextArea } from "~/ui/index.ts";
import { t } from "./text.ts";

const ROUNDS = ["1", "2", "3", "4", "5"];

/** Starts a panel or a saved workflow, with its likely cost in sight. */
export function Ask() {
  const { workflows } = useGet("/workflows");
  const [question, setQuestion] = useState("");
  const [workflow, setWorkflow] = useState("");
  const [rounds, setRounds] = useState("3");
  const plan = workflow ? { schedule_file: workflow } : { panel: true, max_rounds: Number(rounds) };
  const estimate = useQuery({
    queryKey: ["/topics/estimate", plan],
    // The question adds next to nothing, so it is not estimated again at each key.
    queryFn: () => answer(api.POST("/topics/estimate", { body: { ...plan, question: t.questionExample } })),
    placeholderData: keepPreviousData,
  }).data;
  const start = useAction(async () => {
    const { topic_id } = await answer(api.POST("/topics", { body: { ...plan, question } }));
    go(href("runs", topic_id), { replace: true });
  });
  return (
    <Form onSubmit={() => start.run()}>
      <TextArea label={t.question} placeholder={t.questionExample} required value={question} onChange={setQuestion} />
      <Select label={t.who} value={workflow} onChange={setWorkflow}>
        <option value="">{t.panel}</option>
        {workflows.map(({ file }) => (
          <option key={file} value={file}>
            {file.replace(/\.yaml$/, "")}
          </option>
        ))}
      </Select>
      {!workflow && (
        <Select label={t.rounds} value={rounds} onChange={setRounds}>
          {ROUNDS.map((number) => (
            <option key={number}>{number}</option>
          ))}
        </Select>
      )}
      {estimate && (
        <p className="note">
          {t.estimate(estimate.calls, estimate.unpriced_tokens ? "" : dollars(estimate.dollars))}{" "}
          {estimate.may_grow && t.mayGrow}
        </p>
      )}
      <Button kind="primary" type="submit" icon={Play} busy={start.busy}>
        {t.start}
      </Button>
    </Form>
  );
}
