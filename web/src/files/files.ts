import { answer, api } from "~/api/client.ts";
import { randomId } from "~/random.ts";
import { t } from "./text.ts";

const MOST_BYTES = 32 * 1024 * 1024;

export function read(path: string) {
  return answer(api.GET("/api/file", { params: { query: { path } }, parseAs: "blob" }));
}

export function write(path: string, content: Blob | string) {
  const headers = { "Content-Type": "application/octet-stream" };
  // OpenAPI has no type for raw bytes.
  return api.PUT("/api/file", {
    params: { query: { path } },
    headers,
    body: content as never,
    bodySerializer: () => content,
  });
}

/** Puts a file in the workspace, beside any other of its name, and gives its path. */
export async function upload(file: File) {
  if (file.size > MOST_BYTES) throw new Error(t.tooLarge(file.name));
  const path = `uploads/${randomId(4)}-${file.name}`;
  await write(path, file);
  return path;
}

/** A file's name as its sender knows it. */
export function nameOf(path: string) {
  return path.replace(/^uploads\/[0-9a-f]{8}-|^.*\//, "");
}

/** Opens the device's file picker. */
export function pickFiles(onPick: (files: File[]) => void) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => onPick([...(input.files ?? [])]);
  input.click();
}
