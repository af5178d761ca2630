import { Bell, CalendarClock, MessageCircle, MessagesSquare, Plus, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { answer, api } from "~/api/client.ts";
import { type Got, useAction, useGet } from "~/api/query.ts";
import { dateTime } from "~/format.ts";
import {
  Avatar,
  Button,
  common,
  confirm,
  Empty,
  Form,
  IconButton,
  Input,
  List,
  Page,
  Row,
  Segments,
  Sheet,
  TextArea,
  toast,
} from "~/ui/index.ts";
import { hints, modes, t } from "./text.ts";

type Job = Got<"/tasks">[number];

const icons = { text: Bell, turn: MessageCircle, oasis: MessagesSquare, team: Users };

export default function Jobs() {
  const [isAdding, setAdding] = useState(false);
  const close = () => setAdding(false);
  return (
    <Page title={t.jobs} primary={{ label: t.add, icon: Plus, onClick: () => setAdding(true) }}>
      <JobList />
      {isAdding && (
        <Sheet title={t.add} onClose={close}>
          <NewJob onDone={close} />
        </Sheet>
      )}
    </Page>
  );
}

function JobList() {
  const jobs = useGet("/tasks");
  const remove = useAction(async ({ task_id: id, text }: Job) => {
    if (await confirm({ title: t.removeJob, body: text, action: common.remove }))
      await api.DELETE("/tasks/{id}", { params: { path: { id } } });
  });
  if (!jobs.length)
    return (
      <Empty icon={CalendarClock} title={t.none}>
        {t.noneHelp}
      </Empty>
    );
  return (
    <List>
      {jobs.map((job) => {
        const Icon = icons[job.mode];
        return (
          <Row
            key={job.task_id}
            lead={
              <Avatar name={job.mode}>
                <Icon />
              </Avatar>
            }
            title={job.text}
            detail={
              <>
                {modes[job.mode]} · {job.cron}
                <br />
                {t.scheduled(dateTime(job.next_run))}
              </>
            }
            trail={<IconButton label={t.remove(job.text)} icon={Trash2} onClick={() => remove.run(job)} />}
          />
        );
      })}
    </List>
  );
}

function NewJob({ onDone }: { onDone: () => void }) {
  const timezone = useGet("/api/me").zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [mode, setMode] = useState<Job["mode"]>("text");
  const [text, setText] = useState("");
  const [cron, setCron] = useState("");
  const add = useAction(async () => {
    const job = await answer(api.POST("/tasks", { body: { mode, text, cron, timezone } }));
    toast(t.scheduled(dateTime(job.next_run)));
    onDone();
  });
  return (
    <Form onSubmit={() => add.run()}>
      <Segments label={t.mode} options={modes} value={mode} onChange={setMode} />
      <TextArea label={t.what} hint={hints[mode]} rows={3} required value={text} onChange={setText} />
      <Input
        label={t.when}
        hint={t.whenHelp(timezone)}
        placeholder={t.whenExample}
        required
        value={cron}
        onChange={setCron}
      />
      <Button kind="primary" type="submit" busy={add.busy}>
        {t.schedule}
      </Button>
    </Form>
  );
}
