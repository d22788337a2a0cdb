// Builds the controls that the engine lists. One that stays is left in place, and so keeps the focus.

import { fill, make, part } from "./dom.js";
import { askForFile } from "./files.js";

/** @typedef {{element: HTMLElement, shape: string, show(control: Control): void}} Built */

/** @type {Map<string, Built>} */
const built = new Map();

/**
 * @param {Control} control
 * @param {Act} act
 * @returns {[HTMLElement, Built["show"]]}
 */
function buildField({ name, letters, stepped }, act) {
  const field = make("input", { ariaLabel: name, maxLength: 1000, autocomplete: "off", spellcheck: false });
  field.style.width = `calc(${letters}ch + ${stepped ? 6 : 16}px)`;
  let isTyping = false;
  const enter = () => {
    if (isTyping) act({ do: "enter", name, value: field.value });
    isTyping = false;
  };
  const nudge = (/** @type {number} */ steps) => {
    enter();
    act({ do: "nudge", name, steps });
  };
  field.oninput = () => (isTyping = true);
  field.onblur = enter;
  field.onkeydown = (event) => {
    if (event.key === "Enter") enter();
    if (event.key === "Escape") part("figure").focus();
    if (!stepped || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    nudge(event.key === "ArrowUp" ? 1 : -1);
  };
  const button = (/** @type {string} */ sign, /** @type {string} */ verb, /** @type {number} */ steps) =>
    make("button", { tabIndex: -1, ariaLabel: `${verb} ${name}`, onclick: () => nudge(steps) }, sign);
  const whole = stepped
    ? make("span", { className: "stepper" }, button("−", "Lower", -1), field, button("+", "Raise", 1))
    : field;
  return [whole, ({ value }) => isTyping || field.value === value || (field.value = value)];
}

/**
 * @param {Control} control
 * @param {Act} act
 * @returns {[HTMLElement, Built["show"]]}
 */
function buildControl(control, act) {
  const { kind, name } = control;
  if (kind === "field") return buildField(control, act);
  if (kind === "file") return [make("button", { onclick: () => askForFile("image/*") }, name), () => {}];
  if (kind === "tick") {
    const tick = make("input", { type: "checkbox" });
    tick.onchange = () => act({ do: "enter", name, value: tick.checked ? "on" : "" });
    return [make("label", {}, tick, name), ({ value }) => (tick.checked = value === "on")];
  }
  const list = make("select", { ariaLabel: name });
  list.onchange = () => act({ do: "enter", name, value: list.value });
  return [
    list,
    ({ choices, value }) => {
      fill(list, choices, () => choices.map((choice) => new Option(choice)));
      list.value = value;
    },
  ];
}

/**
 * @param {Control[]} controls
 * @param {Act} act
 */
export function showControls(controls, act) {
  const shapeOf = (/** @type {Control} */ { kind, letters, stepped }) => [kind, letters, stepped].join();
  for (const [name, { element, shape }] of built) {
    if (controls.some((control) => control.name === name && shapeOf(control) === shape)) continue;
    built.delete(name);
    element.remove();
  }
  const rows = part("controls").children;
  const placed = [0, 0, 0];
  for (const control of controls) {
    let entry = built.get(control.name);
    if (!entry) {
      const [inner, show] = buildControl(control, act);
      const caption = control.label ? [make("span", { className: "caption", ariaHidden: "true" }, control.label)] : [];
      entry = { element: make("div", { className: "control" }, ...caption, inner), shape: shapeOf(control), show };
      built.set(control.name, entry);
    }
    const row = rows[control.row];
    const there = row.children[placed[control.row]++] ?? null;
    if (there !== entry.element) row.insertBefore(entry.element, there);
    entry.show(control);
  }
}
