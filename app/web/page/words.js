// Shows a step's texts.

import { fill, make, part, typed } from "./dom.js";

const tags = /** @type {const} */ ({
  plain: "span",
  bold: "strong",
  formula: "span",
  variable: "var",
  subscript: "sub",
  superscript: "sup",
  fraction: "span",
});

/**
 * @param {Phrase} phrase
 * @returns {HTMLElement}
 */
function elementOf({ kind, words, parts }) {
  const children = parts.map(elementOf);
  if (kind === "fraction") children.splice(1, 0, make("span", { className: "unseen" }, " over "));
  return make(tags[kind], { className: kind }, words, ...children);
}

/** @param {View} view */
export function showWords(view) {
  const notes = [`Step ${view.step + 1} of ${view.titles.length}`];
  if (view.example) notes.push(`Example ${view.example}`);
  if (view.hidden) notes.push("Predict");
  fill(part("progress"), notes.join(" · "));
  fill(part("title"), view.titles[view.step]);
  for (const name of /** @type {const} */ (["text", "answer", "task"])) {
    const phrase = view[name];
    fill(part(name), phrase, () => (phrase ? [elementOf(phrase)] : []));
    if (name !== "text") part(`${name}-box`).hidden = !phrase;
  }
  part("question").hidden = !view.asks;
  fill(part("marking"), view.marking);
  part("marking").classList.toggle("right", view.right);
  fill(part("mistakes"), view.mistakes.join("\n"));
  fill(part("spoken"), view.turning ? "" : view.spoken);
  part("another").hidden = !view.varies;
  typed("reset", HTMLButtonElement).disabled = !view.changed;
}
