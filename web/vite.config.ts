import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";
import { precompress } from "./build/precompress.ts";

/** `npm run dev` serves the app from source, and passes every other route to a running gateway. */
const gateway = `http://127.0.0.1:${process.env.PORT_AGENT ?? 51200}`;

export default defineConfig({
  plugins: [react(), precompress()],
  resolve: { tsconfigPaths: true },
  build: {
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // xyflow has directives for React's compiler, which mean nothing in a bundle.
    rolldownOptions: {
      onLog: (level, log, report) => void (log.code === "MODULE_LEVEL_DIRECTIVE" || report(level, log)),
    },
  },
  server: { proxy: { "^/(?!$|\\?|@|src/|node_modules/)": { target: gateway, ws: true } } },
  test: { include: ["src/**/*.test.{ts,tsx}"] },
});
