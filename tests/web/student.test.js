// What a student does to the page, and what a lecturer puts into it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertClose, folder, inFigure, laptop, open, resultsOf, settled, tablet, textOf, visit, voxscope,
} from "./browser.js";

voxscope("lesson", "--html", "course.html");

const row = { view: "row", values: [0, 10], to: 4, methods: ["linear"] };
const lessonOf = (title, ...steps) => JSON.stringify({ format: "voxscope-lesson", version: 3, title, steps });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function upload(page, name, content) {
  await page.evaluate(() => document.getElementById("dismiss").click());
  await page.setInputFiles("#file", { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
}

async function middleOfLabel(page, words) {
  const { x, y, width, height } = await page.locator("#marks text").getByText(words, { exact: true }).last().boundingBox();
  return [x + width / 2, y + height / 2];
}

test("a cell is chosen and typed over with the mouse", async (t) => {
  const page = await open(t, "course.html");
  await page.mouse.click(...(await middleOfLabel(page, "7.5")));
  assert.equal(await textOf(page, "spoken"), "Output 2 samples position 0.75: 0.25 × 0 + 0.75 × 10 = 7.5");
  await page.getByLabel("Values").fill("0, 12.5");
  await press(page, "Enter");
  await settled(page);
  const inputs = await page.locator("#marks text").getByText("Input", { exact: true }).boundingBox();
  await page.mouse.dblclick((await inFigure(page, 0.75, 0)).x, inputs.y + 5);
  await page.keyboard.type("ten\n");
  assert.match(await textOf(page, "refusal"), /“ten” is not a number/);
  await page.fill("#cell", "20");
  await press(page, "Enter");
  assert.deepEqual(await resultsOf(page), [[0, 5, 15, 20]]);
  await page.click("#reset");
  assert.deepEqual(await resultsOf(page), [[0, 2.5, 7.5, 10]]);
});

test("the keyboard alone reaches cells, controls, answers and other lessons", async (t) => {
  const page = await open(t, "course.html#linear/2");
  await press(page, "Shift+ArrowUp", "4", "Enter");
  assert.deepEqual(await resultsOf(page), [[4, 5.5, 8.5, 10]]);
  await press(page, "Tab", "Tab", "Tab", "Tab", "ArrowDown");
  assert.deepEqual(await resultsOf(page), [[4, 7, 10]]);
  await press(page, "Escape", "c", "Tab", "Enter");
  assert.equal(await textOf(page, "title"), "Copy the nearest cell");
  await press(page, "ArrowLeft");
  assert.equal(await textOf(page, "title"), "The very centre");
  await page.focus("#typed");
  await page.keyboard.type("40\n");
  assert.match(await textOf(page, "marking"), /^40 is too high/);
  await press(page, "Control+a");
  await page.keyboard.type("10\n");
  assert.match(await textOf(page, "answer"), /^10\. Every corner/);
  await page.goBack();
  assert.equal(await textOf(page, "title"), "Copy the nearest cell");
});

test("a key that follows the closing of the contents at once is not lost", async (t) => {
  const page = await open(t, "course.html#kernels/2");
  await press(page, "c");
  await page.evaluate(() => {
    const link = document.activeElement;
    link.closest("dialog").close();
    link.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
  });
  assert.match(page.url(), /#kernels\/1$/);
});

test("a finger drags a kernel", async (t) => {
  const page = await open(t, "course.html#kernels/2", tablet);
  const touches = await page.context().newCDPSession(page);
  const y = (await inFigure(page, 0, 0.2)).y;
  const [end] = await middleOfLabel(page, "-1");
  const start = (await inFigure(page, 0.4, 0)).x;
  for (const [type, x] of [["touchStart", start], ["touchMove", start - 40], ["touchMove", end], ["touchEnd"]])
    await touches.send("Input.dispatchTouchEvent", { type, touchPoints: x ? [{ x, y }] : [] });
  await settled(page);
  assert.equal(await page.getByLabel("Point", { exact: true }).inputValue(), "-0.5");
  assert.deepEqual(await resultsOf(page), [[2]]);
});

test("it follows the system into the dark", async (t) => {
  const page = await open(t, "course.html", { ...laptop, colorScheme: "dark" });
  const ink = () => page.locator("#marks text").getByText("linear").getAttribute("fill");
  const dark = await ink();
  await page.click("#theme");
  await settled(page);
  assert.ok(dark > "#c" && (await ink()) < "#4", "light ink, and then dark");
});

test("a photograph is taken, and what is none is refused", async (t) => {
  const page = await open(t, "course.html#gamma/2");
  const png = await page.evaluate(() => {
    const context = Object.assign(document.createElement("canvas"), { width: 1024, height: 512 }).getContext("2d");
    context.fillStyle = "rgb(10, 120, 230)";
    context.fillRect(0, 0, 1024, 512);
    return context.canvas.toDataURL().split(",")[1];
  });
  await upload(page, "blue.png", Buffer.from(png, "base64"));
  await page.waitForFunction(() => document.querySelector("[aria-label='Output size']").value === "128, 64");
  const [levels] = await resultsOf(page);
  assert.deepEqual([levels.length, ...new Set(levels)], [3 * 128 * 64, 10, 120, 230]);
  const { x, y } = await page.locator("#marks > rect").first().boundingBox();
  const painted = await page.evaluate(([left, top]) => {
    const canvas = document.getElementById("rasters");
    const place = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(left - place.x, top - place.y, 1, 1).data];
  }, [x + 20, y + 20]);
  assert.deepEqual(painted, [10, 120, 230, 255]);

  const showing = (state) => lessonOf("Mine", { title: "", text: "", state });
  for (const [name, content, message] of [
    ["notes.png", "words", /^notes.png: this is not a picture/],
    ["half.json", '{"format": ', /^half.json: is not valid JSON/],
    ["deep.json", "[".repeat(1e5), /^deep.json: is nested more than 16 levels/],
    ["big.json", showing({ ...row, to: 99 }), /^big.json: steps\[0\].state: .* use 1 to 32/],
    ["own.json", showing({ view: "picture", file: "a.png" }), /a page cannot read a.png/],
  ]) {
    await upload(page, name, content);
    await page.waitForSelector("#message");
    assert.match(await page.textContent("#message-words"), message);
    assert.equal(await page.textContent("#title"), "Halving the lines");
  }
  await visit(page, "kernels/99");
  assert.equal(await page.textContent("#message-words"), "There is nothing at #kernels/99. That lesson has steps 1 to 6.");
});

test("a lecturer's words stay words, and their scan comes along", async (t) => {
  const words = "</script><!-- <img src=x onerror=alert(1)> &amp; @course@";
  voxscope("pattern", "scan.nii", "--size", "40,48,40");
  const scan = { view: "picture", file: "scan.nii", plane: "coronal", slice: 20, to: [20, 20] };
  const methods = [{ convention: "cubic", slices: 3 }, { convention: "avg-pool", slices: 6 }];
  const mine = lessonOf(words, { title: words, text: `**${words}**`, try: words, state: row },
                        { title: "Scan", text: "", state: { ...scan, methods } });
  writeFileSync(join(folder, "Mine.json"), mine);
  voxscope("lesson", "--html", "mine.html", "Mine.json", "pooling");
  const page = await open(t, "mine.html#mine/1");
  await press(page, "c");
  for (const id of ["lesson", "title", "text", "task"]) assert.equal(await textOf(page, id), words);
  assert.equal(await page.locator("#lessons li").count(), 2);
  assert.equal(await page.locator("img").count(), 0);
  await press(page, "Escape", "ArrowRight");
  const { steps } = JSON.parse(voxscope("lesson", "Mine.json", "--json"));
  assertClose(await resultsOf(page), steps[1].results);

  await upload(page, "other.json", lessonOf("Other", { title: "Typo", text: "$\\farc$", state: row }));
  await page.waitForSelector("h1:text('Typo')");
  assert.match(await page.textContent("#mistakes"), /no command \\farc/);
});
