import { text } from "~/text.ts";

export const t = text(
  {
    navigation: "Main",
    chat: "Chat",
    runs: "Runs",
    workflows: "Workflows",
    teams: "Teams",
    worlds: "Worlds",
    jobs: "Jobs",
    memory: "Memory",
    operator: "Operator",
    settings: "Settings",
    more: "More",
    lost: "There is nothing here",
    lostHelp: "The link may be old, or mistyped.",
  },
  {
    navigation: "主导航",
    chat: "对话",
    runs: "运行",
    workflows: "工作流",
    teams: "团队",
    worlds: "世界",
    jobs: "定时任务",
    memory: "记忆",
    operator: "管理",
    settings: "设置",
    more: "更多",
    lost: "这里什么也没有",
    lostHelp: "链接可能已失效，或输入有误。",
  },
);
