// Every step of the course, against the command line, which computes what the window shows.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertClose, folder, open, resultsOf, root, tablet, textOf, visit, voxscope,
} from "./browser.js";

voxscope("lesson", "--html", "course.html");
const names = readdirSync(join(root, "resources/lessons")).map((file) => file.replace(".json", ""));

// A fraction is stacked in the page, and on one line in the terminal.
const numbersIn = (words) => words.match(/\d+(\.\d+)?/g);

test("each step gives the numbers of the command line", async (t) => {
  const page = await open(t, "course.html");
  let seen = 0;
  for (const name of names) {
    for (const [i, step] of JSON.parse(voxscope("lesson", name, "--json")).steps.entries()) {
      const place = `${name}/${i + 1}`;
      await visit(page, place);
      assert.equal(await page.textContent("#title"), step.title);
      if (step.answer) {
        assert.equal(await page.textContent("#answer"), "");
        await page.keyboard.press("ArrowRight");
        assert.deepEqual(numbersIn(await textOf(page, "answer")), numbersIn(step.answer), place);
      }
      assert.deepEqual(numbersIn(await page.textContent("#text")), numbersIn(step.text), place);
      assert.equal(await page.textContent("#mistakes"), "");
      assertClose(await resultsOf(page), step.results, place);
      ++seen;
    }
  }
  assert.ok(seen >= 80, `only ${seen} steps`);
});

test("an example is the same as the command line's", async (t) => {
  const page = await open(t, "course.html#practice/3/41");
  await page.keyboard.press("n");
  assert.match(page.url(), /#practice\/3\/42$/);
  assertClose(await resultsOf(page), JSON.parse(voxscope("lesson", "practice", "--seed", "42", "--json")).steps[2].results);
});

test("the course of 90 minutes fits a tablet, and Next goes through it", async (t) => {
  const page = await open(t, "course.html#ninety-minutes/1", tablet);
  const titles = new Set();
  for (let more = true; more; ) {
    titles.add(await textOf(page, "title"));
    const { scrollWidth, scrollHeight } = await page.evaluate(() => {
      const { scrollWidth, scrollHeight } = document.documentElement;
      return { scrollWidth, scrollHeight };
    });
    assert.deepEqual({ width: scrollWidth, height: scrollHeight }, tablet.viewport, page.url());
    more = await page.isEnabled("#next");
    if (more) await page.tap("#next");
  }
  assert.equal(titles.size, JSON.parse(voxscope("lesson", "ninety-minutes", "--json")).steps.length);
});

test("no run of entries reaches a kernel that the page lacks, or a figure that it cannot draw", async (t) => {
  const page = await open(t, "course.html");
  const { faults, figures } = await page.evaluate(() => {
    let seed = 39;
    const pick = (items) => items[(seed = (seed * 48271) % 0x7fffffff) % items.length];
    const typed = ["1", "3", "7", "2, 5", "1 0 1", "0.5", "-1", "1e30", "1e18, -1e18", "x", "", "on"];
    const faults = [];
    const figures = new Set();
    for (let entry = 0; entry < 2000 && !faults.length; ++entry) {
      const view = window.voxscope.send({ do: "view", width: 700, height: 400, density: 1, dark: false });
      if (view.refusal) return { faults: [view.refusal] };
      figures.add(view.spoken);
      const { name, choices } = pick(view.controls);
      const { refusal } = window.voxscope.send({ do: "enter", name, value: pick(choices.length ? choices : typed) });
      // A refusal that is meant for a student is a sentence.
      if (/^[a-z]|without this kernel/.test(refusal)) faults.push(`${name}: ${refusal}`);
      window.voxscope.send({ do: "neighbour", steps: 1 });
    }
    return { faults, figures: figures.size };
  });
  assert.deepEqual(faults, []);
  assert.ok(figures > 500, `only ${figures} figures`);
});

test("the whole course takes at most 3 MB", () => {
  assert.ok(statSync(join(folder, "course.html")).size <= 3e6);
});
