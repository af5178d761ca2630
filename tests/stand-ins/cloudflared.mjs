#!/usr/bin/env node
// A stand-in for cloudflared 2026.8 and for Cloudflare's edge. It dials nothing but the origin that it is given.
//
// Link to it from an empty folder, and name the link in CLOUDFLARED. Files in that folder set the scene:
//   no-udp      QUIC never connects
//   offline     nothing connects, for as long as the file is there
//   dashboard   a named tunnel, as JSON: {"token", "hostname", "origin"}
//   config.yml  the user's own settings, whose `service:` outranks --url
// It appends a line of JSON to `starts` each time it starts: {"pid", "args", "hostname", "edge"}. A request to `edge`,
// which is plain HTTP on this machine, reaches the origin as one to https://<hostname> would.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";

const file = (name) => join(dirname(process.argv[1]), name);
const read = (name) => (existsSync(file(name)) ? readFileSync(file(name), "utf8") : undefined);
const log = (level, text) => console.error(`${new Date().toISOString().replace(/\.\d+/, "")} ${level} ${text}`);

function refuse(text) {
  console.error(`${text}\nSee 'cloudflared tunnel --help'.`);
  process.exit(255);
}

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { config: text, metrics: text, url: text, protocol: text, "no-autoupdate": { type: "boolean" } },
});

function tunnel() {
  if (positionals.join(" ") === "tunnel run") {
    const named = JSON.parse(read("dashboard") ?? "{}");
    if (!named.token || named.token !== process.env.TUNNEL_TOKEN) refuse("Provided Tunnel token is not valid.");
    return named;
  }
  if (positionals.join(" ") !== "tunnel" || !flags.url) refuse("You did not specify any valid additional argument.");
  const ownRule = flags.config === undefined ? read("config.yml")?.match(/service: (\S+)/)?.[1] : undefined;
  return { hostname: `quick-${randomUUID().slice(0, 8)}.trycloudflare.com`, origin: ownRule ?? flags.url, isQuick: true };
}

if (![undefined, "auto", "quic", "http2"].includes(flags.protocol)) refuse(`Unknown protocol ${flags.protocol}`);
const { hostname, origin, isQuick } = tunnel();
const needsUdp = flags.protocol === "quic" || (isQuick && flags.protocol === undefined);
const isReady = () => read("offline") === undefined && !(needsUdp && read("no-udp") !== undefined);

/** The request as it leaves the edge. A page that the edge's own address served is one of the public address. */
function forward({ method, url, headers, socket }) {
  const client = socket.remoteAddress;
  const added = {
    host: hostname,
    "cf-connecting-ip": client,
    "x-forwarded-for": [headers["x-forwarded-for"], client].filter(Boolean).join(","),
    "x-forwarded-proto": "https",
    ...(headers.origin === `http://${headers.host}` && { origin: `https://${hostname}` }),
  };
  return request(origin, { method, path: url, headers: { ...headers, ...added }, agent: false });
}

const edge = createServer((incoming, outgoing) => {
  if (!isReady()) return outgoing.writeHead(530).end("error code: 1033");
  const onward = incoming.pipe(forward(incoming));
  outgoing.on("close", () => onward.destroy());
  onward.on("error", () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end()));
  onward.on("response", async (response) => {
    const isHeld = isQuick && response.headers["content-type"]?.startsWith("text/event-stream");
    const whole = isHeld ? await buffer(response).catch(() => "") : undefined;
    outgoing.writeHead(response.statusCode, response.headers);
    if (isHeld) outgoing.end(whole);
    else response.on("error", () => outgoing.destroy()).pipe(outgoing);
  });
});

edge.on("upgrade", (incoming, client) => {
  const answer = (status, headers) => {
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    return `HTTP/1.1 ${status} \r\n${lines.join("")}\r\n`;
  };
  const fail = (status) => client.end(answer(status, { "content-length": 0 }));
  client.on("error", () => client.destroy());
  if (!isReady()) return fail(530);
  const onward = forward(incoming).on("error", () => fail(502));
  onward.on("response", (response) => fail(response.statusCode));
  onward.on("upgrade", (response, server, head) => {
    client.write(answer(101, response.headers));
    client.write(head);
    server.on("error", () => client.destroy()).pipe(client).pipe(server);
    client.on("close", () => server.destroy());
  });
  onward.end();
});

const metrics = createServer(({ url }, outgoing) => {
  const status = isReady() ? 200 : 503;
  if (url === "/ready") outgoing.writeHead(status).end(JSON.stringify({ status, readyConnections: +isReady() }));
  else if (url === "/quicktunnel") outgoing.end(JSON.stringify({ hostname: isQuick ? hostname : "" }));
  else outgoing.writeHead(404).end();
});

const [host, port] = (flags.metrics ?? "127.0.0.1:0").split(":");
await Promise.all([once(edge.listen(0, "127.0.0.1"), "listening"), once(metrics.listen(+port, host), "listening")]);
const start = { pid: process.pid, args: process.argv.slice(2), hostname, edge: `http://127.0.0.1:${edge.address().port}` };
appendFileSync(file("starts"), `${JSON.stringify(start)}\n`);

if (isQuick) {
  log("INF", "Thank you for trying Cloudflare Tunnel. (https://www.cloudflare.com/website-terms/)");
  log("INF", "|  Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):  |");
  log("INF", `|  https://${hostname}  |`);
}
log("INF", `Starting metrics server on ${host}:${metrics.address().port}/metrics`);
if (!isReady()) log("ERR", 'Failed to dial a connection error="timeout: no recent network activity" connIndex=0');
