import { Plus, SquareKanban } from "lucide-react";
import { type KeyboardEvent, useId, useRef, useState } from "react";
import { answer, api } from "~/api/client.ts";
import { useAction, useGet } from "~/api/query.ts";
import { Avatar, Badge, Button, Empty, Sheet, toast } from "~/ui/index.ts";
import { destinations, TaskDetail, TaskForm } from "./TaskSheet.tsx";
import { emojiOf, type Task, type Team } from "./team.ts";
import { columns, priorities, t } from "./text.ts";

type Status = Task["status"];

const statuses = Object.keys(columns) as Status[];
const steps: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function Board({ team }: { team: Team }) {
  const tasks = useGet("/api/teams/{id}/tasks", { path: { id: team.id } });
  const [opened, setOpened] = useState<Task | "new">();
  const [drag, setDrag] = useState<{ task: Task; over?: Status }>();
  const close = () => setOpened(undefined);
  const help = useId();
  // A card that changes column is a new element, which must be given the focus again.
  const followed = useRef<string>(undefined);

  const move = useAction(async ({ task, status }: { task: Task; status: Status }) => {
    if (status === task.status) return;
    const path = { id: team.id, task: task.id };
    const moved = await answer(api.PATCH("/api/teams/{id}/tasks/{task}", { params: { path }, body: { status } }));
    followed.current = task.id;
    toast(t.moved(columns[moved.status]));
  });

  function moveByKey(event: KeyboardEvent, task: Task) {
    const step = event.shiftKey && steps[event.key];
    if (!step) return;
    event.preventDefault();
    const way = statuses.filter((status) => destinations.includes(status) || status === task.status);
    const status = way[way.indexOf(task.status) + step];
    if (status) move.run({ task, status });
  }

  const column = (status: Status) => {
    const cards = tasks.filter((task) => task.status === status);
    return (
      <section
        key={status}
        className={drag?.over === status ? "column over" : "column"}
        data-status={status}
        aria-label={columns[status]}
        onDragOver={(event) => {
          if (!drag || !destinations.includes(status)) return;
          event.preventDefault();
          if (drag.over !== status) setDrag({ ...drag, over: status });
        }}
        onDrop={(event) => {
          event.preventDefault();
          if (drag) move.run({ task: drag.task, status });
        }}
      >
        <h2>
          {columns[status]} <span>{cards.length}</span>
        </h2>
        <ul>
          {cards.map((task) => (
            <li key={task.id}>
              <button
                type="button"
                className="card task"
                aria-describedby={help}
                draggable
                ref={(card) => {
                  if (card && followed.current === task.id && document.activeElement === document.body) card.focus();
                }}
                onDragStart={(event) => {
                  event.dataTransfer.setData("text/plain", task.subject);
                  setDrag({ task });
                }}
                onDragEnd={() => setDrag(undefined)}
                onKeyDown={(event) => moveByKey(event, task)}
                onClick={() => setOpened(task)}
              >
                <Summary team={team} task={task} />
              </button>
            </li>
          ))}
        </ul>
      </section>
    );
  };

  return (
    <>
      {tasks.length ? (
        <div className="board" tabIndex={0}>
          {statuses.map(column)}
          <p id={help} className="note">
            {t.boardHelp}
          </p>
        </div>
      ) : (
        <Empty icon={SquareKanban} title={t.noTasks}>
          {t.noTasksHelp}
        </Empty>
      )}
      <Button kind="primary" className="floating" icon={Plus} onClick={() => setOpened("new")}>
        {t.newTask}
      </Button>
      {opened === "new" && (
        <Sheet title={t.newTask} onClose={close}>
          <TaskForm team={team} onDone={close} />
        </Sheet>
      )}
      {typeof opened === "object" && (
        <Sheet title={opened.subject} onClose={close}>
          <TaskDetail
            team={team}
            id={opened.id}
            onMove={(task, status) => move.run({ task, status }, { onSuccess: close })}
            onDone={close}
          />
        </Sheet>
      )}
    </>
  );
}

function Summary({ team, task: { subject, owner, priority, blockedBy } }: { team: Team; task: Task }) {
  return (
    <>
      <span className="subject">{subject}</span>
      <span className="cluster note">
        {owner && (
          <span className="owner">
            <Avatar name={owner} size="small">
              {emojiOf(team, owner)}
            </Avatar>{" "}
            {owner}
          </span>
        )}
        {(priority === "high" || priority === "urgent") && (
          <Badge tone={priority === "high" ? "warning" : "danger"}>{priorities[priority]}</Badge>
        )}
        {blockedBy.length > 0 && <Badge>{t.waitsFor(blockedBy.length)}</Badge>}
      </span>
    </>
  );
}
