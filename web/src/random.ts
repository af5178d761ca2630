/** Hexadecimal, for names that must not collide. `randomUUID` is missing from pages that are served over plain HTTP. */
export function randomId(bytes: number) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
}
