import { text } from "~/text.ts";

export const ways = text(
  { link: "By link", mini_app: "In Telegram", password: "By password" },
  { link: "通过链接", mini_app: "通过 Telegram", password: "通过密码" },
);

export const themes = text(
  { auto: "Automatic", light: "Light", dark: "Dark" },
  { auto: "跟随系统", light: "浅色", dark: "深色" },
);

export const t = text(
  {
    settings: "Settings",
    spent: (amount: string) => `${amount} spent today`,
    operator: "Operator",
    theme: "Appearance",
    language: "Language",
    devices: "Signed in",
    unknownDevice: "Unknown device",
    thisDevice: "This device",
    signOut: "Sign out",
    signOutOf: (device: string) => `Sign out ${device}`,
    another: "Add a device",
    qr: "A QR code of the link",
    scan: (minutes: number) =>
      `Scan this with your other device. It signs you in once, within ${minutes} minutes, so show it to nobody else.`,
    local:
      "This address works only on the gateway’s own machine or network. To reach it from anywhere, the operator opens the tunnel.",
    link: "Link",
    tunnel: "Tunnel",
    opening: "Opening…",
    closeTunnel: "Close the tunnel?",
    closeTunnelHelp: "This page came through it, and will stop working. /canvas on in chat opens another.",
  },
  {
    settings: "设置",
    spent: (amount) => `今天已花费 ${amount}`,
    operator: "管理者",
    theme: "外观",
    language: "语言",
    devices: "已登录的设备",
    unknownDevice: "未知设备",
    thisDevice: "本设备",
    signOut: "退出登录",
    signOutOf: (device) => `让 ${device} 退出登录`,
    another: "添加设备",
    qr: "链接的二维码",
    scan: (minutes) => `用另一台设备扫码。它在 ${minutes} 分钟内可登录一次，请勿给他人看。`,
    local: "此地址只能在网关所在的机器或网络中打开。如需随处访问，请管理者开启隧道。",
    link: "链接",
    tunnel: "隧道",
    opening: "正在开启…",
    closeTunnel: "关闭隧道？",
    closeTunnelHelp: "本页面正是通过它访问的，关闭后将无法使用。在聊天中发送 /canvas on 可重新开启。",
  },
);
