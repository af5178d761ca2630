import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "../../..");

/** The debug build, which has the app in it. With `CARAVAN_CANVAS_DIR`, it serves that folder instead. */
export const caravan =
  process.env.CARAVAN_BINARY ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/caravan");

export const cloudflared = resolve(root, "tests/stand-ins/cloudflared.mjs");

export function chromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found)
    throw new Error("The browser tests need Chromium on PATH. Install it with your system's package manager.");
  return found;
}
