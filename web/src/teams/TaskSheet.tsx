import { Pencil } from "lucide-react";
import { useState } from "react";
import { api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Button, common, Form, Input, Section, Segments, Select, TextArea } from "~/ui/index.ts";
import { Markdown } from "~/ui/Markdown.tsx";
import type { Task, Team } from "./team.ts";
import { columns, priorities, t } from "./text.ts";

/** A task is blocked by other tasks or by its own failure, and never by choice. */
export const destinations: Task["status"][] = ["pending", "in_progress", "completed", "cancelled"];

type DetailProps = { team: Team; id: string; onMove: (status: Task["status"]) => void; onDone: () => void };

export function TaskDetail({ team, id, onMove, onDone }: DetailProps) {
  const task = useGet("/api/teams/{id}/tasks/{task}", { path: { id: team.id, task: id } });
  const [isEditing, setEditing] = useState(false);
  if (isEditing) return <TaskForm team={team} task={task} onDone={onDone} />;
  const edit = (
    <Button small kind="quiet" icon={Pencil} onClick={() => setEditing(true)}>
      {common.edit}
    </Button>
  );
  return (
    <>
      <Section title={[columns[task.status], task.owner].filter(Boolean).join(" · ")} action={edit}>
        {task.description && task.description !== task.subject && (
          <div className="card">
            <Markdown text={task.description} />
          </div>
        )}
      </Section>
      {task.result && (
        <Section title={t.result}>
          <div className="card">
            <Markdown text={task.result} />
          </div>
        </Section>
      )}
      <Section title={t.moveTo}>
        <div className="actions">
          {destinations
            .filter((status) => status !== task.status)
            .map((status) => (
              <Button key={status} className="destination" data-status={status} onClick={() => onMove(status)}>
                {columns[status]}
              </Button>
            ))}
        </div>
      </Section>
    </>
  );
}

/** Edits a task, or with none, adds one. */
export function TaskForm({ team, task, onDone }: { team: Team; task?: Task; onDone: () => void }) {
  const [subject, setSubject] = useState(task?.subject ?? "");
  const [description, setDescription] = useState(task?.description ?? "");
  const [owner, setOwner] = useState(task?.owner ?? "");
  const [priority, setPriority] = useState(task?.priority ?? "medium");
  const owners = new Set([...team.members.map(({ name }) => name), owner].filter(Boolean));
  const save = useAction(async () => {
    const body = { subject, description, owner };
    await (task
      ? api.PATCH("/api/teams/{id}/tasks/{task}", {
          params: { path: { id: team.id, task: task.id } },
          body: { ...body, priority },
        })
      : api.POST("/api/team/{name}/task", { params: { path: { name: team.id } }, body }));
    onDone();
  });
  return (
    <Form onSubmit={() => save.run()}>
      <Input label={t.subject} required value={subject} onChange={setSubject} />
      <TextArea label={t.description} value={description} onChange={setDescription} />
      <Select label={t.owner} value={owner} onChange={setOwner}>
        <option value="">{t.nobody}</option>
        {[...owners].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      {task && <Segments label={t.priority} options={priorities} value={priority} onChange={setPriority} />}
      <Button kind="primary" type="submit" busy={save.busy}>
        {task ? common.save : common.add}
      </Button>
    </Form>
  );
}
