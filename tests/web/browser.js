// What the page's tests share: a folder, the command line, and Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const root = join(import.meta.dirname, "../..");
export const folder = mkdtempSync(join(tmpdir(), "voxscope-web-"));
export const laptop = { viewport: { width: 1366, height: 768 } };
export const tablet = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true };

const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function voxscope(...words) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" };
  return execFileSync(join(root, "build/bin/voxscope"), words, options);
}

/** Opens a file of the folder, offline. The test fails if the page throws, or asks for anything but itself. */
export async function open(test, address, device = laptop) {
  const page = await browser.newPage({ ...device, offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${pathToFileURL(folder)}/${address}`);
  await page.waitForFunction(() => document.querySelector("#marks > *, #message:not([hidden])"));
  return page;
}

/** Waits until all that was asked for is on the screen. */
export async function settled(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.waitForFunction(() => document.querySelector("main").ariaBusy !== "true");
}

export async function visit(page, hash) {
  await page.evaluate((wanted) => (location.hash = wanted), hash);
  await settled(page);
}

export async function textOf(page, id) {
  await settled(page);
  return page.textContent(`#${id}`);
}

export const resultsOf = (page) => page.evaluate(() => window.voxscope.send({ do: "results" }).results);

// Without fused multiply-adds, the last bits of a float32 differ.
export function assertClose(found, expected, place = "the results") {
  assert.deepEqual(found.map((row) => row.length), expected.map((row) => row.length), place);
  expected.forEach((row, method) => {
    const largest = row.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
    const wrong = row.findIndex((number, i) => {
      const other = found[method][i];
      return number === null || other === null ? number !== other : Math.abs(number - other) > 2e-5 * largest;
    });
    assert.equal(wrong, -1, `${place}, method ${method}: ${found[method][wrong]} for ${row[wrong]}`);
  });
}

/** The place on the screen at these shares of the figure. */
export async function inFigure(page, across, down) {
  const { x, y, width, height } = await page.locator("#figure").boundingBox();
  return { x: x + across * width, y: y + down * height };
}
