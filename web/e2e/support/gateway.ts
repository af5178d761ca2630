import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import createClient from "openapi-fetch";
import type { paths } from "../../src/api/schema.d.ts";
import { MODEL_KEY, Model } from "./model.ts";
import { caravan, cloudflared } from "./programs.ts";
import { BOT_TOKEN, GUEST, OPERATOR, Telegram } from "./telegram.ts";

const API_KEY = "the-operators-key-for-tests";
const SETTINGS =
  "models:\n  atlas-large: { input_price: 3, output_price: 15 }\n  atlas-mini: { input_price: 0.3, output_price: 1 }\n";

/** The real binary, in a home of its own, with stand-ins for a model, Telegram and cloudflared. */
export class Gateway {
  readonly model = new Model();
  readonly telegram = new Telegram();
  readonly home = mkdtempSync(join(tmpdir(), "caravan-"));
  url = "";
  log = "";
  #env: NodeJS.ProcessEnv = {};
  #process?: ChildProcess;

  async start(env: Record<string, string> = {}) {
    const model = `${await this.model.start()}/v1`;
    writeFileSync(join(this.home, "caravan.yaml"), SETTINGS);
    symlinkSync(cloudflared, join(this.home, "cloudflared"));
    this.#env = {
      PATH: process.env.PATH,
      CARAVAN_CANVAS_DIR: process.env.CARAVAN_CANVAS_DIR,
      HOME: this.home,
      CARAVAN_HOME: this.home,
      CARAVAN_API_KEY: API_KEY,
      PORT_AGENT: "0",
      CLOUDFLARED: join(this.home, "cloudflared"),
      LLM_BASE_URL: model,
      LLM_API_KEY: MODEL_KEY,
      LLM_MODEL: "atlas-large",
      LLM_FALLBACK_BASE_URL: model,
      LLM_FALLBACK_API_KEY: MODEL_KEY,
      LLM_FALLBACK_MODEL: "atlas-mini",
      TELEGRAM_API_URL: await this.telegram.start(),
      TELEGRAM_BOT_TOKEN: BOT_TOKEN,
      TELEGRAM_ALLOWED_USERS: `${OPERATOR.id},${GUEST.id}`,
      ...env,
    };
    const child = spawn(caravan, ["serve"], { env: this.#env, stdio: ["ignore", "ignore", "pipe"] });
    this.#process = child;
    this.url = await new Promise((resolve, reject) => {
      child.on("error", reject).on("exit", () => reject(new Error(`The gateway ended:\n${this.log}`)));
      child.stderr.on("data", (chunk) => {
        this.log += chunk;
        const url = this.log.match(/Listening on (\S+)\s/)?.[1];
        if (url) resolve(url);
      });
    });
  }

  /** The API as the operator, to set a scene or to check one. A refusal throws. */
  get api() {
    const client = createClient<paths>({ baseUrl: this.url, headers: { Authorization: `Bearer ${API_KEY}` } });
    client.use({
      async onResponse({ request, response }) {
        if (!response.ok) throw new Error(`${request.url}: ${response.status} ${await response.text()}`);
      },
    });
    return client;
  }

  /** Runs a verb of the command line, and gives what it prints. */
  async command(...words: string[]) {
    return (await promisify(execFile)(caravan, words, { env: this.#env })).stdout;
  }

  /** A link that signs the operator in, and then shows `route`. */
  async link(route = "/") {
    const { data } = await this.api.POST("/api/sign-in/link");
    return `${data?.url}&next=${encodeURIComponent(route)}`;
  }

  /** The link with which the bot answers `/canvas`. */
  async linkFromChat(from = OPERATOR, words = "/canvas") {
    const known = this.telegram.sent.length;
    const link = () =>
      this.telegram.sent
        .slice(known)
        .map(({ text }) => text)
        .join("\n")
        .match(/http\S+sign-in\S+/)?.[0] ?? "";
    this.telegram.say(words, from);
    await expect.poll(link, { intervals: [50] }).not.toBe("");
    return link();
  }

  /** The open tunnel's public name, and the address on this machine that stands in for it. */
  tunnel(): { hostname: string; edge: string } {
    return JSON.parse(readFileSync(join(this.home, "starts"), "utf8"));
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    this.model.stop();
    this.telegram.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}
