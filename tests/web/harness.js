// Gives a test file one page, in which page/*.js has been loaded into the global scope.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach } from "node:test";

import { openBrowser, ROOT } from "./browser.js";

/** Served as /files/. */
export const files = mkdtempSync(path.join(tmpdir(), "lapilli-web-"));
export const browser = await openBrowser({ "/page/": `${ROOT}tests/web/page`, "/files/": files });

after(async () => {
  await browser.close();
  rmSync(files, { recursive: true });
});

export function lapilli(...parameters) {
  const program = process.env.LAPILLI ?? `${ROOT}build/release/bin/lapilli`;
  return execFileSync(program, parameters, { cwd: files, encoding: "utf8", stdio: "pipe" });
}

export async function openWorld(world, options) {
  const page = await browser.page("/page/index.html", { viewport: { width: 400, height: 300 }, ...options });
  await page.evaluate(async (name) => {
    for (const module of ["pictures", "gl_spy", name]) Object.assign(window, await import(`/page/${module}.js`));
  }, world);
  return page;
}

/** After each test its hosts are destroyed, and any message on the console that it did not take fails it. */
export async function sharedWorld(world) {
  const page = await openWorld(world);
  afterEach(async () => {
    await page.evaluate(() => destroyHosts());
    assert.deepEqual(page.messages.splice(0), []);
  });
  return page;
}

export function takeMessage(page, pattern) {
  const index = page.messages.findIndex((message) => pattern.test(message));
  assert.ok(index >= 0, `Nothing matches ${pattern} in ${JSON.stringify(page.messages)}`);
  return page.messages.splice(index, 1)[0];
}

export function assertNear(actual, expected, tolerance, what = "") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected} +- ${tolerance}`);
}
