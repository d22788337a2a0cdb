// Goes between the lessons and their steps, as the address says: #LESSON/STEP/EXAMPLE.

import { showControls } from "./controls.js";
import { fill, make, part, tell, typed } from "./dom.js";
import { bytesOf, startEngine } from "./engine.js";
import { Figure } from "./figure.js";
import { askForFile, takeFiles } from "./files.js";
import { showWords } from "./words.js";

// Slow enough to watch a picture wear.
const turnMilliseconds = 40;

class Page {
  /** @type {Course} */
  #course = JSON.parse(part("course").textContent);
  /** The lesson that is open. One from a student's own file has no name. */
  #name = "";
  /** @type {View | undefined} */
  #view;
  #frame = 0;
  #turner = 0;
  #engine;
  #figure;

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#figure = new Figure(engine, this.#act, this.#redraw);
    for (const { levels, ...picture } of this.#course.pictures) engine.send({ do: "image", ...picture }, bytesOf(levels));
    this.#listen();
    this.#follow();
  }

  /** @type {Act} */
  #act = (question) => {
    const { refusal } = this.#engine.send(question);
    fill(part("refusal"), refusal ?? "");
    this.#redraw();
    return !refusal;
  };

  #redraw = () => {
    this.#frame ||= requestAnimationFrame(() => this.#show());
  };

  #show() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (part("main").hidden) return;
    const view = (this.#view = this.#figure.draw());
    showWords(view);
    showControls(view.controls, this.#act);
    this.#showPlace(view);
    part("main").ariaBusy = String(view.turning);
    if (!view.turning || this.#turner) return;
    this.#turner = setTimeout(() => {
      this.#turner = 0;
      this.#engine.send({ do: "turn" });
      this.#redraw();
    }, turnMilliseconds);
  }

  /** @param {View} view */
  #showPlace({ lesson, titles, step, hidden }) {
    document.title = `${titles[step]} · ${lesson}`;
    fill(part("lesson"), lesson);
    fill(part("steps"), [this.#name, titles, step], () =>
      titles.map((title, i) => {
        const ariaCurrent = i === step ? "step" : null;
        return make("a", { href: address(this.#name, i), title, ariaLabel: title, ariaCurrent, tabIndex: -1 });
      }),
    );
    const isLast = step + 1 === titles.length;
    fill(part("next"), hidden ? "Reveal" : isLast && this.#neighbour(1) ? "Next lesson" : "Next");
    typed("next", HTMLButtonElement).disabled = !hidden && isLast && !this.#neighbour(1);
    typed("back", HTMLButtonElement).disabled = step === 0 && !this.#neighbour(-1);
  }

  /** @param {number} places */
  #neighbour(places) {
    const here = this.#course.lessons.findIndex(({ name }) => name === this.#name);
    return here < 0 ? undefined : this.#course.lessons[here + places];
  }

  /** @param {number} places */
  #move(places) {
    if (!this.#view) return;
    const step = this.#view.step + places;
    const other = this.#neighbour(places);
    if (places > 0 && this.#view.hidden) this.#actAtOnce({ do: "reveal" });
    else if (step in this.#view.titles) this.#visit(address(this.#name, step));
    else if (other) this.#visit(address(other.name, places > 0 ? 0 : other.document.steps.length - 1));
  }

  /**
   * The next key may depend on the outcome, and may come before the next frame.
   * @param {Question} question
   */
  #actAtOnce(question) {
    const taken = this.#act(question);
    this.#show();
    return taken;
  }

  /** @param {string} hash */
  #visit(hash) {
    history.pushState(null, "", hash);
    this.#follow();
  }

  #follow() {
    const { lessons } = this.#course;
    const [name, number = "1", example = "0"] = (location.hash.slice(1) || lessons[0].name).split("/");
    const isOpen = this.#view && name === this.#name;
    const lesson = lessons.find((each) => each.name === name);
    const count = (isOpen ? this.#view?.titles : lesson?.document.steps)?.length ?? 0;
    const step = Number(number) - 1;
    if (!Number.isInteger(step) || step < 0 || step >= count || !/^\d{1,6}$/.test(example)) {
      const wanted = location.hash.slice(0, 80);
      history.replaceState(null, "", this.#view ? address(this.#name, this.#view.step) : "#");
      if (!this.#view && wanted) this.#follow();
      const advice = count ? `That lesson has steps 1 to ${count}` : "Choose a lesson from the menu";
      return tell(`There is nothing at ${wanted}. ${advice}.`);
    }
    const refusal = isOpen ? "" : this.#open(name, new TextEncoder().encode(JSON.stringify(lesson?.document)), step);
    tell(refusal ? `The lesson ${name} is broken: ${refusal}` : "");
    if (!refusal) this.#begin({ do: "go", step, example: Number(example) });
  }

  /**
   * @param {string} name
   * @param {Uint8Array} bytes
   * @param {number} step
   */
  #open(name, bytes, step) {
    const { refusal } = this.#engine.send({ do: "open", step }, bytes);
    if (!refusal) this.#name = name;
    return refusal;
  }

  /** @param {Question} question */
  #begin(question) {
    part("main").hidden = false;
    part("words").scrollTop = 0;
    typed("typed", HTMLInputElement).value = "";
    this.#actAtOnce(question);
  }

  #anotherExample() {
    if (!this.#view?.varies) return;
    this.#begin({ do: "another" });
    history.replaceState(null, "", `${address(this.#name, this.#view.step)}/${this.#view.example}`);
    if (this.#view.asks) part("typed").focus();
  }

  #showContents() {
    const cards = this.#course.lessons.map(({ name, document: { title, steps } }, i) => {
      const about = make("small", {}, steps.map((step) => step.title).join(" · "));
      const here = name === this.#name;
      const link = { href: address(name, 0), ariaCurrent: here ? "page" : null, autofocus: here };
      return make("li", {}, make("a", link, make("strong", {}, `${i + 1}. ${title}`), about));
    });
    part("lessons").replaceChildren(...cards);
    typed("contents", HTMLDialogElement).showModal();
  }

  async #copyProgram() {
    await navigator.clipboard.writeText(this.#engine.send({ do: "pytorch" }).program);
    tell("Copied a Python program that prints these numbers.", false);
  }

  #listen() {
    /** @type {Record<string, [string[], () => unknown]>} */
    const commands = {
      next: [["ArrowRight", "PageDown"], () => this.#move(1)],
      back: [["ArrowLeft", "PageUp"], () => this.#move(-1)],
      reset: [["r", "R"], () => this.#act({ do: "reset" })],
      another: [["n", "N"], () => this.#anotherExample()],
      "show-contents": [["c", "C"], () => this.#showContents()],
      "show-keys": [["?"], () => typed("keys", HTMLDialogElement).showModal()],
      open: [[], () => askForFile(".json,image/*")],
      copy: [[], () => this.#copyProgram()],
      dismiss: [[], () => tell("")],
      theme: [[], () => this.#setDark(!document.documentElement.classList.contains("dark"))],
    };
    for (const [id, [, run]] of Object.entries(commands)) part(id).onclick = run;
    document.onkeydown = (event) => {
      // Some keyboards need Alt, or both, for a bracket.
      const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
      const within = (/** @type {string} */ where) => event.target instanceof Element && event.target.closest(where);
      const turnsPage = event.key.startsWith("Page");
      // A dialog that has just closed keeps the focus until the next frame.
      if (isShortcut || within("dialog[open]") || (!turnsPage && within("input:not([type=checkbox]), select"))) return;
      // What was typed belongs to the step that is left.
      if (turnsPage && event.target instanceof HTMLInputElement) event.target.blur();
      const command = Object.values(commands).find(([keys]) => keys.includes(event.key));
      if (!this.#figure.takeKey(event)) {
        if (!command) return;
        command[1]();
      }
      event.preventDefault();
    };
    part("question").onsubmit = (event) => {
      event.preventDefault();
      this.#actAtOnce({ do: "answer", value: typed("typed", HTMLInputElement).value });
      if (this.#view?.right) part("next").focus();
    };
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.onclick = ({ target }) => target instanceof Element && target.closest("a") && dialog.close();
    }
    window.onhashchange = () => this.#follow();
    const wish = matchMedia("(prefers-color-scheme: dark)");
    (wish.onchange = () => this.#setDark(wish.matches))();
    takeFiles(
      (bytes) => this.#open("", bytes, 0) || this.#showOwnLesson(),
      ({ width, height, data }) => {
        this.#redraw();
        return this.#engine.send({ do: "picture", width, height, slices: 1, channels: 4, thickness: 1 }, data).refusal;
      },
    );
  }

  #showOwnLesson() {
    history.pushState(null, "", address("", 0));
    this.#begin({ do: "reset" });
    return "";
  }

  /** @param {boolean} dark */
  #setDark(dark) {
    document.documentElement.classList.toggle("dark", dark);
    this.#redraw();
  }
}

/**
 * @param {string} name
 * @param {number} step
 */
function address(name, step) {
  return `#${name}/${step + 1}`;
}

window.onerror = (message) => tell(`Something went wrong: ${message}`);
window.onunhandledrejection = ({ reason }) => tell(`Something went wrong: ${reason}`);
startEngine().then(
  (engine) => {
    // For the browser's console, and for the tests.
    Object.assign(window, { voxscope: engine });
    return new Page(engine);
  },
  (error) => tell(`The lessons cannot start (${error}). Use a browser from 2023 or later.`),
);
