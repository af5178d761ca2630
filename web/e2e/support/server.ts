import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** A server on loopback that takes JSON. What it throws is a refusal, and is kept in `faults` to fail the test. */
export abstract class StandIn<Body> {
  readonly faults: string[] = [];
  readonly #server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    await this.serve(request, body as Body, response).catch((error) => {
      this.faults.push(`${request.url}: ${error}`);
      response.statusCode = 400;
      response.end();
    });
  });

  protected abstract serve(request: IncomingMessage, body: Body, response: ServerResponse): Promise<void>;

  /** Gives its address. */
  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}
