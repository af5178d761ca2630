import { text } from "~/text.ts";

export const t = text(
  {
    welcome: "Welcome to Caravan",
    fromChat: "Send this to your bot, in a private chat. It answers with a link that signs you in.",
    or: "or, if you have an account",
    password: "Password",
    signIn: "Sign in",
    switch: "Switch",
    switchTo: (name: string) => `This link is ${name}’s`,
    switchFrom: (name: string) =>
      `You are signed in as ${name}. If you switch, what you write here goes to that account.`,
  },
  {
    welcome: "欢迎使用 Caravan",
    fromChat: "在私聊中把这条命令发给你的机器人，它会回复一个登录链接。",
    or: "或使用账号登录",
    password: "密码",
    signIn: "登录",
    switch: "切换",
    switchTo: (name) => `这个链接属于 ${name}`,
    switchFrom: (name) => `你现在以 ${name} 的身份登录。切换后，你在这里写的内容都会进入那个账号。`,
  },
);
