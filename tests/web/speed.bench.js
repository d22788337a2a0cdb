// Times the page. `./dev bench-web` runs this, and CI does not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inFigure, open, settled, visit, voxscope } from "./browser.js";

voxscope("lesson", "--html", "course.html");

// The best of a few tries, since other work on the machine can only slow one.
test("the page opens within a second, and follows a drag at 30 frames a second", async (t) => {
  let page;
  let opening = Infinity;
  for (let attempt = 0; attempt < 3; ++attempt) {
    page = await open(t, "course.html");
    opening = Math.min(opening, await page.evaluate(() => performance.now()));
  }
  t.diagnostic(`opens in ${Math.round(opening)} ms`);
  assert.ok(opening < 1000);

  for (const place of ["kernels/4", "sampling/4", "linear/4", "kernels/6", "rotation/3"]) {
    await visit(page, place);
    if ((await page.textContent("#next")) === "Reveal") await page.click("#next");
    await settled(page);
    const start = await inFigure(page, 0.25, 0.3);
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    let best = 0;
    for (let attempt = 0; attempt < 3 && best < 55; ++attempt)
      best = Math.max(best, await page.evaluate(framesOfDrag, start));
    await page.mouse.up();
    t.diagnostic(`${place}: ${Math.round(best)} frames a second`);
    assert.ok(best >= 30, place);
  }
});

// Moves the held mouse once in each frame, and counts the frames in which the figure changed.
async function framesOfDrag({ x, y }) {
  const figure = document.getElementById("figure");
  let changes = 0;
  const watcher = new MutationObserver(() => ++changes);
  watcher.observe(document.getElementById("marks"), { subtree: true, attributes: true });
  const start = performance.now();
  for (let frame = 1; frame <= 40; ++frame) {
    figure.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX: x + frame, clientY: y + frame / 2 }));
    await new Promise(requestAnimationFrame);
  }
  watcher.disconnect();
  return (1000 * changes) / (performance.now() - start);
}
