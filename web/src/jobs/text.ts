import { text } from "~/text.ts";

export const modes = text(
  { text: "Remind", turn: "Assistant", oasis: "Panel", team: "Team" },
  { text: "提醒", turn: "助手", oasis: "专家组", team: "团队" },
);

export const hints = text(
  {
    text: "It is sent to you as it is, with no model call.",
    turn: "Your assistant answers it, with its tools.",
    oasis: "A panel of experts discusses it. That takes 9 to 13 model calls each time.",
    team: "Your team takes it as a goal.",
  },
  {
    text: "原样发给你，不调用模型。",
    turn: "由助手使用工具来回答。",
    oasis: "由专家组讨论，每次调用模型 9 到 13 次。",
    team: "作为目标交给你的团队。",
  },
);

export const t = text(
  {
    jobs: "Jobs",
    none: "Nothing is scheduled",
    noneHelp: "Have a reminder sent, or a question answered, once or on a schedule.",
    add: "New job",
    mode: "Kind of job",
    what: "What",
    when: "When",
    whenExample: "weekdays 9am",
    whenHelp: (zone: string) => `Such as “in 20 min”, “friday 18:30”, “every day 7:15” or cron. Times are in ${zone}.`,
    schedule: "Schedule",
    removeJob: "Remove this job?",
    scheduled: (time: string) => `Next on ${time}`,
    remove: (job: string) => `Remove “${job}”`,
  },
  {
    jobs: "定时任务",
    none: "还没有定时任务",
    noneHelp: "可以定时发送提醒或回答问题，一次或重复都行。",
    add: "新建任务",
    mode: "任务类型",
    what: "内容",
    when: "时间",
    whenExample: "每天早上9点",
    whenHelp: (zone) => `例如“20分钟后”“明天早上九点”“每月1号”或 cron 表达式。时区为 ${zone}。`,
    schedule: "创建",
    removeJob: "移除这个任务？",
    scheduled: (time) => `下次执行：${time}`,
    remove: (job) => `移除“${job}”`,
  },
);
