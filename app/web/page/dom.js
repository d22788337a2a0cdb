/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${id}.`);
  return found;
}

/** @param {string} id */
export const part = (id) => typed(id, HTMLElement);

/**
 * Strings among the children become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills an element only if what it shows has changed, so that a screen reader says it once.
 * @param {Element} element
 * @param {unknown} content
 * @param {() => (Node | string)[]} children
 */
export function fill(element, content, children = () => [String(content)]) {
  const key = JSON.stringify(content);
  if (shown.get(element) !== key) element.replaceChildren(...children());
  shown.set(element, key);
}

/** @param {string} words */
export function tell(words, isProblem = true) {
  part("message").hidden = !words;
  part("message").classList.toggle("notice", !isProblem);
  part("message-words").textContent = words;
}
