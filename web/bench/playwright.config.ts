import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

/** Measurements and screenshots. They share the tests' fixtures, and are no part of the tests. */
export default defineConfig({ ...tests, testDir: ".", outputDir: "../test-results", workers: 1, timeout: 300_000 });
