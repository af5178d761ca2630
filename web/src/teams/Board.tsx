import { SquareKanban } from "lucide-react";
import { type ComponentProps, type DragEvent, type KeyboardEvent, useId, useRef, useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Avatar, Badge, Empty, Sheet, toast } from "~/ui/index.ts";
import { destinations, TaskDetail } from "./TaskSheet.tsx";
import { looksOf, type Task, type Team } from "./team.ts";
import { columns, priorities, t } from "./text.ts";

type Status = Task["status"];

const statuses = Object.keys(columns) as Status[];
const steps: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function Board({ team }: { team: Team }) {
  const tasks = useGet("/api/teams/{id}/tasks", { path: { id: team.id } });
  const [opened, setOpened] = useState<Task>();
  const [drag, setDrag] = useState<{ task: Task; over?: Status }>();
  const help = useId();
  // A card that a key has moved is a new element, which must be given the focus again.
  const followed = useRef<string>(undefined);
  const close = () => setOpened(undefined);

  const move = useAction(async ({ id, status }: { id: string; status: Status }) => {
    const params = { path: { id: team.id, task: id } };
    const moved = await answer(api.PATCH("/api/teams/{id}/tasks/{task}", { params, body: { status } }));
    toast(t.moved(columns[moved.status]));
    close();
  });

  const movable = (task: Task): ComponentProps<"button"> => ({
    draggable: true,
    onDragStart(event) {
      event.dataTransfer.setData("text/plain", task.subject);
      setDrag({ task });
    },
    onDragEnd: () => setDrag(undefined),
    onKeyDown(event: KeyboardEvent) {
      const way = statuses.filter((status) => destinations.includes(status) || status === task.status);
      const step = event.shiftKey && steps[event.key];
      const status = step && way[way.indexOf(task.status) + step];
      if (!status) return;
      event.preventDefault();
      followed.current = task.id;
      move.run({ id: task.id, status });
    },
    ref(card) {
      if (followed.current === task.id && document.activeElement === document.body) card?.focus();
    },
  });

  const target = (status: Status) => ({
    onDragOver(event: DragEvent) {
      if (!drag || drag.task.status === status || !destinations.includes(status)) return;
      event.preventDefault();
      if (drag.over !== status) setDrag({ ...drag, over: status });
    },
    onDrop(event: DragEvent) {
      event.preventDefault();
      setDrag(undefined);
      if (drag) move.run({ id: drag.task.id, status });
    },
  });

  if (!tasks.length)
    return (
      <Empty icon={SquareKanban} title={t.noTasks}>
        {t.noTasksHelp}
      </Empty>
    );
  const byStatus = Object.groupBy(tasks, (task) => task.status);
  return (
    <div className="board">
      {statuses.map((status) => (
        <section
          key={status}
          className={drag?.over === status ? "column over" : "column"}
          data-status={status}
          aria-label={columns[status]}
          {...target(status)}
        >
          <h2>
            {columns[status]} <span>{byStatus[status]?.length ?? 0}</span>
          </h2>
          <ul>
            {byStatus[status]?.map((task) => (
              <li key={task.id}>
                <Card
                  team={team}
                  task={task}
                  aria-describedby={help}
                  onClick={() => setOpened(task)}
                  {...movable(task)}
                />
              </li>
            ))}
          </ul>
        </section>
      ))}
      <p id={help} className="note">
        {t.boardHelp}
      </p>
      {opened && (
        <Sheet title={opened.subject} onClose={close}>
          <TaskDetail
            team={team}
            id={opened.id}
            onMove={(status) => move.run({ id: opened.id, status })}
            onDone={close}
          />
        </Sheet>
      )}
    </div>
  );
}

function Card({ team, task, ...button }: { team: Team; task: Task } & ComponentProps<"button">) {
  const { subject, owner, priority, blockedBy } = task;
  const { emoji, tint } = looksOf(team, owner);
  return (
    <button type="button" className="card task" {...button}>
      <span className="subject">{subject}</span>
      <span className="cluster note">
        {owner && (
          <span className="owner">
            <Avatar name={owner} tint={tint}>
              {emoji}
            </Avatar>
            {owner}
          </span>
        )}
        {priority === "high" && <Badge tone="warning">{priorities.high}</Badge>}
        {priority === "urgent" && <Badge tone="danger">{priorities.urgent}</Badge>}
        {blockedBy.length > 0 && <Badge>{t.waitsFor(blockedBy.length)}</Badge>}
      </span>
    </button>
  );
}
