import { part } from "./dom.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @param {string} base64 */
export function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/** Measures text in the page's typeface, as a multiple of its size. */
function textMeasurer() {
  const context = document.createElement("canvas").getContext("2d");
  if (!context) throw new Error("There is no canvas.");
  const family = getComputedStyle(document.body).fontFamily;
  /** @type {boolean | undefined} */
  let isBold;
  return (/** @type {string} */ words, /** @type {boolean} */ bold) => {
    if (bold !== isBold) context.font = `${bold ? 600 : 400} 16px ${family}`;
    isBold = bold;
    return context.measureText(words).width / 16;
  };
}

/** Starts the lessons' C++. */
export async function startEngine() {
  const packed = new Blob([bytesOf(part("engine").textContent)]);
  const measure = textMeasurer();
  /** @type {EngineModule} */
  const module = await createEngine({
    wasmBinary: await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
    textWidth: (address, size, bold) => measure(decoder.decode(memory(address, size)), bold),
  });
  const memory = (/** @type {number} */ address, /** @type {number} */ size) =>
    module.HEAPU8.subarray(address, address + size);

  /**
   * @param {Question} question
   * @param {ArrayLike<number>} bytes
   * @returns {Reply}
   */
  function send(question, bytes = []) {
    const request = encoder.encode(JSON.stringify(question));
    const room = module._page_room(request.length + bytes.length);
    if (!room) throw new Error("there is not enough memory for that; use a smaller file");
    module.HEAPU8.set(request, room);
    module.HEAPU8.set(bytes, room + request.length);
    const reply = module._page_send(request.length);
    return JSON.parse(decoder.decode(memory(reply, module.HEAPU8.indexOf(0, reply) - reply)));
  }

  return { send, memory };
}

/** @typedef {Awaited<ReturnType<typeof startEngine>>} Engine */
