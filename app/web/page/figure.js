// Gives the figure's pointer and keys to the engine, and holds the field in which a cell is typed over.

import { part, typed } from "./dom.js";
import { paint } from "./paint.js";

// Below this width a figure is laid out larger and shown smaller.
const narrowest = 640;
// By what a press would take hold of.
const cursors = ["default", "pointer", "crosshair", "move", "grab"];
/** @type {Record<string, number[] | undefined>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Figure {
  #element = part("figure");
  #field = typed("cell", HTMLInputElement);
  #zoom = 1;
  /** @type {View["typing"]} */
  #typing = null;
  /** @type {{x: number, y: number} | null} */
  #dragged = null;
  #engine;
  #act;

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {Act} act
   * @param {() => void} redraw
   */
  constructor(engine, act, redraw) {
    this.#engine = engine;
    this.#act = act;
    new ResizeObserver(redraw).observe(this.#element);
    this.#followPointer(redraw);
    this.#field.onkeydown = ({ key }) => {
      if (key === "Escape" || (key === "Enter" && this.#takeValue())) this.#closeField();
    };
    this.#field.onblur = () => {
      if (!this.#field.hidden) this.#takeValue();
      this.#field.hidden = true;
    };
  }

  /** Paints the figure as it is now, and returns all that the page shows. */
  draw() {
    // Only the last move before a frame is worth computing.
    if (this.#dragged) this.#engine.send({ do: "drag", ...this.#dragged });
    this.#dragged = null;
    const { clientWidth, clientHeight } = this.#element;
    const zoom = (this.#zoom = Math.min(1, clientWidth / narrowest));
    const sheet = { width: clientWidth / zoom, height: clientHeight / zoom, density: devicePixelRatio * zoom };
    const view = this.#engine.send({ do: "view", ...sheet, dark: document.documentElement.classList.contains("dark") });
    if (view.refusal) throw new Error(view.refusal);
    paint(view.drawing, sheet, this.#engine);
    this.#element.classList.toggle("draggable", view.draggable);
    this.#typing = view.typing;
    return view;
  }

  /**
   * Returns whether the key was the figure's.
   * @param {KeyboardEvent} event
   */
  takeKey({ key, shiftKey, target }) {
    const arrow = arrows[key];
    if (arrow && shiftKey) this.#act({ do: "steer", across: arrow[0], down: arrow[1] });
    else if (key === "[" || key === "]") this.#act({ do: "neighbour", steps: key === "]" ? 1 : -1 });
    else if (key === "Escape") this.#act({ do: "unchoose" });
    else if (/^[-\d.]$/.test(key)) this.#openField(key);
    else if (key === "Enter" && target === this.#element) this.#openField();
    else return false;
    if (this.#field.hidden) this.#element.focus({ preventScroll: true });
    return true;
  }

  /** @param {() => void} redraw */
  #followPointer(redraw) {
    const element = this.#element;
    const pointOf = (/** @type {MouseEvent} */ event) => {
      const { left, top } = element.getBoundingClientRect();
      return { x: (event.clientX - left) / this.#zoom, y: (event.clientY - top) / this.#zoom };
    };
    // A second click on a given cell types over it, which a finger can do too.
    let before = "";
    element.onpointerdown = (event) => {
      if (event.target === this.#field || event.button !== 0 || !event.isPrimary) return;
      this.#field.blur();
      element.setPointerCapture(event.pointerId);
      this.draw();
      before = this.#engine.send({ do: "grip", ...pointOf(event) }).grip === 1 ? JSON.stringify(this.#typing) : "";
      this.#act({ do: "press", ...pointOf(event) });
    };
    element.onpointermove = (event) => {
      if (element.hasPointerCapture(event.pointerId)) {
        this.#dragged = pointOf(event);
        redraw();
      } else {
        element.style.cursor = cursors[this.#engine.send({ do: "grip", ...pointOf(event) }).grip];
      }
    };
    element.onpointerup = element.onpointercancel = () => this.draw();
    element.onclick = ({ target }) => {
      if (target !== this.#field && before === JSON.stringify(this.#typing)) this.#openField();
    };
  }

  #openField(start = "") {
    this.draw();
    if (!this.#typing) return;
    const { x, y, width, height } = this.#typing.area;
    const [left, top, across, down] = [x, y, width, height].map((length) => `${length * this.#zoom}px`);
    Object.assign(this.#field.style, { left, top, width: across, height: down });
    this.#field.value = start || this.#typing.value;
    this.#field.hidden = false;
    this.#field.focus();
    if (!start) this.#field.select();
  }

  #takeValue() {
    return this.#act({ do: "type", value: this.#field.value });
  }

  #closeField() {
    this.#field.hidden = true;
    this.#element.focus({ preventScroll: true });
  }
}
