import assert from "node:assert";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StandIn } from "./server.ts";

export const MODEL_KEY = "sk-stand-in";

type Message = { role: string; content: string | { text?: string }[] | null };
type Body = {
  model: string;
  temperature?: number;
  stream?: boolean;
  messages: Message[];
  tools?: { function: { name: string } }[];
};

/** A request, as the text of its system prompt, of its last message, and of all of them. */
export type Prompt = { model: string; temperature?: number; system: string; last: string; all: string };
/** Text, whole or in pieces that come when they are ready; or a call to a tool; or a refusal with this status. */
export type Reply = string | AsyncIterable<string> | { tool: string; input: object } | { status: number };

/** A gate for a reply to wait at: `await gate.promise`, until the test calls `gate.resolve()`. */
export const gate = () => Promise.withResolvers<void>();

/** A server of Chat Completions. A test says how it answers by setting `reply`. */
export class Model extends StandIn<Body> {
  readonly prompts: Prompt[] = [];
  reply: (prompt: Prompt) => Reply | Promise<Reply> = () => "Noted.";

  protected async serve(request: IncomingMessage, body: Body, response: ServerResponse) {
    assert.equal(`${request.method} ${request.url}`, "POST /v1/chat/completions");
    assert.equal(request.headers.authorization, `Bearer ${MODEL_KEY}`);
    assert(body.model && body.messages.length && body.stream, "a model, messages and a stream are expected");
    const texts = body.messages.map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? ""),
    );
    const system = body.messages[0]?.role === "system" ? (texts[0] ?? "") : "";
    const prompt = {
      model: body.model,
      temperature: body.temperature,
      system,
      last: texts.at(-1) ?? "",
      all: texts.join("\n"),
    };
    this.prompts.push(prompt);

    const reply = await this.reply(prompt);
    if (typeof reply === "object" && "status" in reply) {
      return void response.writeHead(reply.status).end(JSON.stringify({ error: { message: "The model refused." } }));
    }
    response.setHeader("Content-Type", "text/event-stream");
    const send = (chunk: object) => response.write(`data: ${JSON.stringify({ model: body.model, ...chunk })}\n\n`);
    const say = (delta: object, finish_reason?: string) => send({ choices: [{ index: 0, delta, finish_reason }] });
    if (typeof reply === "object" && "tool" in reply) {
      assert(
        body.tools?.some((tool) => tool.function.name === reply.tool),
        `${reply.tool} was not offered`,
      );
      const call = { name: reply.tool, arguments: JSON.stringify(reply.input) };
      say(
        { tool_calls: [{ index: 0, id: `call_${this.prompts.length}`, type: "function", function: call }] },
        "tool_calls",
      );
    } else {
      for await (const content of typeof reply === "string" ? [reply] : reply) say({ content });
      say({}, "stop");
    }
    send({ choices: [], usage: { prompt_tokens: Math.ceil(prompt.all.length / 4), completion_tokens: 80 } });
    response.end("data: [DONE]\n\n");
  }
}
