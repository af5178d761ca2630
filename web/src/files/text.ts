import { text } from "~/text.ts";

export const t = text(
  {
    download: "Download",
    noPreview: "This file can’t be shown here. Download it to open it.",
    tooLarge: (name: string) => `${name} is over 32 MB. Split it, or compress it.`,
    deleteFile: (name: string) => `Delete ${name}?`,
    forGood: "It can’t be brought back.",
    content: "Content",
    blank: "Nothing is written here yet.",
  },
  {
    download: "下载",
    noPreview: "这里无法显示此文件，请下载后打开。",
    tooLarge: (name) => `${name} 超过了 32 MB，请拆分或压缩后再试。`,
    deleteFile: (name) => `删除 ${name}？`,
    forGood: "删除后无法恢复。",
    content: "内容",
    blank: "还没有内容。",
  },
);
