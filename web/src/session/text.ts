import { text } from "~/text.ts";

export const t = text(
  {
    welcome: "Welcome to Caravan",
    fromChat: "Send this to your bot, in a private chat. It answers with a link that signs you in.",
    or: "or, if you have an account",
    password: "Password",
    signIn: "Sign in",
  },
  {
    welcome: "欢迎使用 Caravan",
    fromChat: "在私聊中把这条命令发给你的机器人，它会回复一个登录链接。",
    or: "或使用账号登录",
    password: "密码",
    signIn: "登录",
  },
);
