import assert from "node:assert";
import { createHmac } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StandIn } from "./server.ts";

export const BOT_TOKEN = "42:stand-in";
export const OPERATOR = { id: 1001, is_bot: false, first_name: "Ada", language_code: "en" };
export const GUEST = { id: 1002, is_bot: false, first_name: "Bo", language_code: "en" };
type User = typeof OPERATOR;

type Button = { text: string; url?: string; web_app?: { url: string }; callback_data?: string };
type Body = {
  offset?: number;
  chat_id?: number;
  message_id?: number;
  text?: string;
  reply_markup?: { inline_keyboard: Button[][] };
};
export type Sent = { id: number; chat: number; text: string; buttons: Button[] };

const chatOf = ({ id }: User) => ({ id, type: "private" });

/** The part of the Bot API that private chats need. */
export class Telegram extends StandIn<Body> {
  readonly sent: Sent[] = [];
  readonly #updates: object[] = [];
  readonly #news = new EventEmitter();

  say(text: string, from = OPERATOR) {
    const date = Math.floor(Date.now() / 1000);
    this.#push({ message: { message_id: 10_000 + this.#updates.length, date, chat: chatOf(from), from, text } });
  }

  /** What Telegram adds to a Mini App's address when someone opens it. */
  launchHash(user = OPERATOR) {
    const fields = { auth_date: String(Math.floor(Date.now() / 1000)), user: JSON.stringify(user) };
    const signed = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
    const key = createHmac("sha256", "WebAppData").update(BOT_TOKEN).digest();
    const hash = createHmac("sha256", key).update(signed.join("\n")).digest("hex");
    return `#${new URLSearchParams({ tgWebAppData: `${new URLSearchParams({ ...fields, hash })}`, tgWebAppVersion: "9.1" })}`;
  }

  #push(update: object) {
    this.#updates.push({ update_id: this.#updates.length, ...update });
    this.#news.emit("update");
  }

  protected async serve(request: IncomingMessage, body: Body, response: ServerResponse) {
    const [, bot, method = ""] = request.url?.split("/") ?? [];
    assert.equal(bot, `bot${BOT_TOKEN}`);
    const result = await this.#perform(method.toLowerCase(), body);
    response.setHeader("Content-Type", "application/json").end(JSON.stringify({ ok: true, result }));
  }

  async #perform(method: string, body: Body) {
    switch (method) {
      case "getme":
        return { id: 42, is_bot: true, first_name: "Caravan", username: "caravan_bot" };
      case "getupdates":
        if (this.#updates.length <= (body.offset ?? 0)) await once(this.#news, "update");
        return this.#updates.slice(body.offset);
      case "sendmessage":
      case "editmessagetext":
        return this.#show(body);
      case "sendchataction":
      case "sendmessagedraft":
      case "setchatmenubutton":
      case "setmycommands":
        return true;
      default:
        assert.fail("method not found");
    }
  }

  #show({ chat_id: chat = 0, message_id: id = this.sent.length + 1, text = "", reply_markup }: Body) {
    assert([OPERATOR.id, GUEST.id].includes(chat), "chat not found");
    assert(text.trim() && text.length <= 4096, "message text is empty or too long");
    const buttons = reply_markup?.inline_keyboard.flat() ?? [];
    for (const { web_app } of buttons)
      assert(!web_app || web_app.url.startsWith("https://"), "only HTTPS links are allowed");
    this.sent[id - 1] = { id, chat, text, buttons };
    return { message_id: id, date: 1, chat: { id: chat } };
  }
}
