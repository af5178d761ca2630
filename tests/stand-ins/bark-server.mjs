#!/usr/bin/env node
// A stand-in for bark-server. In its data folder it writes its process id to `pid`, and each push to `push`.

import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";

const { addr, data } = parseArgs({ options: { addr: { type: "string" }, data: { type: "string" } } }).values;
const [host, port] = addr.split(":");
mkdirSync(data, { recursive: true });

createServer(async (incoming, outgoing) => {
  if (`${incoming.method} ${incoming.url}` !== "POST /push") return outgoing.writeHead(404).end();
  const body = await text(incoming);
  writeFileSync(join(data, "push"), body);
  console.log(`2026-01-01 00:00:00     INFO    127.0.0.1 -> [200] POST /push => ${body}`);
  outgoing.end(JSON.stringify({ code: 200, message: "success" }));
}).listen(+port, host, () => writeFileSync(join(data, "pid"), `${process.pid}`));
